// vfork, posix_spawn and system work while another thread allocates.
#include <spawn.h>
#include "hazard.h"

static char* const command[] = {"sh", "-c", "exit 7", NULL};

static NOINLINE pid_t start_with_vfork(void) {
  pid_t child = vfork();
  if (child == 0) {
    execv("/bin/sh", command);
    _exit(127);
  }
  return child;
}

int main(void) {
  void* volatile parcel = make_parcel(1);
  scrub();
  start_churn();
  for (int round = 0; round < 10 || churning(); round++) {
    expect_exit(start_with_vfork(), 7, "vfork");
    pid_t child;
    REQUIRE(posix_spawn(&child, "/bin/sh", NULL, NULL, command, environ) == 0);
    expect_exit(child, 7, "posix_spawn");
    REQUIRE(system("exit 7") == W_EXITCODE(7, 0));
  }
  finish_churn();
  check_parcel(parcel, 1, "held by the spawning thread");
}
