// Every way to copy the process gives a child that can allocate and is collected.
#include "hazard.h"

#include <pty.h>
#include <sched.h>
#include <sys/syscall.h>

static void** old;
static int report[2];

static int run_child(void* unused) {
  store_parcel(&old[1000], 2);
  churn();
  check_parcel(old[0], 1, "inherited");
  check_parcel(old[1000], 2, "stored in the child");
  _exit(write(report[1], "", 1) == 1 && !unused ? 0 : 1);
}

static pid_t by_syscall(void) { return (pid_t)syscall(SYS_clone, (long)SIGCHLD, 0L, 0L, 0L, 0L); }

static pid_t by_clone(void) {
  return clone(run_child, (char*)map_anonymous(MIB, MAP_PRIVATE) + MIB, SIGCHLD, NULL);
}

static pid_t by_forkpty(void) {
  int terminal;
  return forkpty(&terminal, NULL, NULL, NULL);
}

static pid_t by_daemon(void) {
  pid_t child = fork();
  return child == 0 ? daemon(1, 1) : child;
}

int main(void) {
  pid_t (*const forms[])(void) = {_Fork, by_syscall, by_clone, by_forkpty, by_daemon};
  old = make_pointer_block(4 * PAGE);
  churn_bytes(64 * MIB);
  store_parcel(&old[0], 1);
  for (size_t i = 0; i < COUNT(forms); i++) {
    char done;
    REQUIRE(pipe(report) == 0);
    pid_t child = forms[i]();
    if (child == 0) run_child(NULL);
    REQUIRE(close(report[1]) == 0 && read(report[0], &done, 1) == 1);
    expect_exit(child, 0, "copy");
  }
}
