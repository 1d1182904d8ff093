// A signal that the program blocks waits for it, however many threads a collector has: SIGSEGV and
// SIGBUS too, when another process sends them.
#include "hazard.h"

int main(void) {
  static const int numbers[] = {SIGUSR1, SIGTERM, SIGBUS, SIGSEGV};
  churn();
  for (size_t i = 0; i < COUNT(numbers); i++) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, numbers[i]);
    REQUIRE(sigprocmask(SIG_BLOCK, &set, NULL) == 0);
    pid_t sender = fork();
    if (sender == 0) _exit(kill(getppid(), numbers[i]));
    expect_exit(sender, 0, "sender");
    churn_bytes(64 * MIB);
    siginfo_t info;
    REQUIRE(sigwaitinfo(&set, &info) == numbers[i] && info.si_pid == sender);
  }
}
