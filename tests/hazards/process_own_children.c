// wait and SIGCHLD report the program's own children and no others.
// env:
// env: G1GC_BARRIER=none
#include "hazard.h"

static volatile sig_atomic_t notices, last_sender;

static void note_child(int number, siginfo_t* info, void* context) {
  (void)number, (void)context;
  notices++;
  last_sender = info->si_pid;
}

int main(void) {
  struct sigaction action = {.sa_sigaction = note_child, .sa_flags = SA_SIGINFO | SA_RESTART};
  REQUIRE(sigaction(SIGCHLD, &action, NULL) == 0);
  churn();
  REQUIRE(notices == 0);
  REQUIRE(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);

  pid_t child = fork();
  if (child == 0) _exit(3);
  churn();
  int status;
  REQUIRE(wait(&status) == child && status == W_EXITCODE(3, 0));
  REQUIRE(notices == 1 && last_sender == child);
  REQUIRE(wait(NULL) == -1 && errno == ECHILD);
}
