// Under a filter like systemd's or Docker's, installed by the program or inherited, collection goes
// on and no call of the collector is fatal.
#include "seccomp.h"
#include "tasks.h"

static const int unusual[] = {SYS_userfaultfd, SYS_mincore,      SYS_pidfd_getfd,
                              SYS_pidfd_open,  SYS_memfd_create, SYS_process_vm_readv};

static void collect_and_exit(void) {
  void** shared = map_anonymous(MIB, MAP_SHARED);
  store_parcel(&shared[1000], 1);
  churn();
  check_parcel(shared[1000], 1, "held under a filter");
  expect_on_every_thread("Seccomp:\t2");
  exit(0);
}

static void try_filter(unsigned action, bool inherited) {
  pid_t child = fork();
  if (child == 0) {
    if (!inherited) churn_bytes(64 * MIB);
    install_filter(unusual, COUNT(unusual), action, SECCOMP_RET_ALLOW);
    if (inherited) execl("/proc/self/exe", "filtered", "inherited", NULL);
    collect_and_exit();
  }
  expect_exit(child, 0, inherited ? "inherited filter" : "own filter");
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "inherited") == 0) collect_and_exit();
  try_filter(SECCOMP_RET_KILL_PROCESS, false);
  try_filter(SECCOMP_RET_KILL_PROCESS, true);
  try_filter(SECCOMP_RET_ERRNO | EPERM, true);
}
