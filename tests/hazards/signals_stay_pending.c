// A signal that the program blocks waits for it, however many threads a collector has: SIGSEGV and
// SIGBUS too, when another process sends them.
#include "hazard.h"

int main(void) {
  static const int numbers[] = {SIGUSR1, SIGTERM, SIGBUS, SIGSEGV};
  churn();
  // The mprotect barrier must keep SIGSEGV open: see docs/threads-and-signals.md.
  const char* barrier = getenv("G1GC_BARRIER");
  const size_t count = COUNT(numbers) - (barrier && strcmp(barrier, "mprotect") == 0);
  for (size_t i = 0; i < count; i++) {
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
