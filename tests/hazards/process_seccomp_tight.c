// A program that allows itself only the calls that glibc's malloc makes can go on allocating,
// whether or not a collector had started.
#include "seccomp.h"

static const int allowed[] = {SYS_read, SYS_write, SYS_mmap,      SYS_munmap,
                              SYS_brk,  SYS_exit,  SYS_exit_group};

int main(void) {
  for (int started = 0; started < 2; started++) {
    pid_t child = fork();
    if (child == 0) {
      void* volatile parcel = make_parcel(1);
      if (started) churn();
      install_filter(allowed, COUNT(allowed), SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
      churn_bytes(128 * MIB);
      free(make_block(16 * MIB, 2));
      check_parcel(parcel, 1, "held under a filter");
      exit(0);
    }
    expect_exit(child, 0, "tight filter");
  }
}
