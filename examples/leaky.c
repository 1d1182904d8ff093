// A program with a leak: it copies each request, and never frees the copy.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { REQUEST_BYTES = 256, REQUESTS_PER_MIB = (1 << 20) / REQUEST_BYTES };

static char* volatile latest_request;

static void handle(const char* request) {
  latest_request = strdup(request);
  if (latest_request == NULL) abort();
}

int main(void) {
  char request[REQUEST_BYTES] = "";
  memset(request, 'x', sizeof request - 1);
  for (int leaked_mib = 1; leaked_mib <= 512; leaked_mib++) {
    for (int i = 0; i < REQUESTS_PER_MIB; i++) handle(request);
    if (leaked_mib % 128 != 0) continue;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("leaked %3d MiB, using %3ld MiB\n", leaked_mib, usage.ru_maxrss / 1024);
  }
}
