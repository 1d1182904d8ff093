// For each number on stdin, leaks that many blocks of 1000 bytes and says how many descriptors it
// has. The argument says how it ends.
#include <fcntl.h>
#include <signal.h>

#include "leak.h"

static void exit_from_handler(int number) { _exit(number - SIGTERM); }

int main(int argc, char** argv) {
  char line[32];
  while (fgets(line, sizeof line, stdin) != NULL) {
    leak(atoi(line), 1000);
    int descriptors = 0;
    for (int number = 0; number < 1024; number++) descriptors += fcntl(number, F_GETFD) >= 0;
    printf("%d\n", descriptors);
    fflush(stdout);
  }
  const char* ending = argc > 1 ? argv[1] : "return";
  REQUIRE(chdir("/") == 0);
  closefrom(0);
  if (strcmp(ending, "setuid") == 0) REQUIRE(setuid(65534) == 0);
  if (strcmp(ending, "chroot") == 0) REQUIRE(chroot("/dev") == 0);
  if (strcmp(ending, "_exit") == 0) _exit(0);
  if (strcmp(ending, "_Exit") == 0) _Exit(0);
  if (strcmp(ending, "quick_exit") == 0) quick_exit(0);
  if (strcmp(ending, "handler") == 0 && signal(SIGTERM, exit_from_handler) != SIG_ERR)
    raise(SIGTERM);
  if (strcmp(ending, "vfork") == 0 && vfork() == 0) _exit(0);
  if (strcmp(ending, "kill") == 0) raise(SIGKILL);
}
