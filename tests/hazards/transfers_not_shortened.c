// A blocking write that a collection interrupts half-way still transfers everything.
#include "hazard.h"

enum { SIZE = 1 << 20 };
static int ends[2];

static void* write_all_at_once(void* unused) {
  static char data[SIZE];
  ssize_t written = write(ends[1], data, SIZE);
  if (written != SIZE) fail("write returned %zd of %d bytes", written, SIZE);
  return unused;
}

int main(void) {
  REQUIRE(pipe(ends) == 0);
  pthread_t writer = start_thread(write_all_at_once, NULL);
  usleep(50000);
  churn();
  char buffer[PAGE];
  for (ssize_t total = 0, got; total < SIZE; total += got)
    REQUIRE((got = read(ends[0], buffer, sizeof buffer)) > 0);
  join_thread(writer);
}
