// Every form of exec works while another thread keeps a collector busy, and the new program has no
// child and no pending signal.
// env: G1GC_STRESS=1m
// env: G1GC_STRESS=1m G1GC_BARRIER=none
#include "hazard.h"

int main(int argc, char** argv) {
  sigset_t pending;
  REQUIRE(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
  REQUIRE(sigpending(&pending) == 0 && sigisemptyset(&pending));
  const char* self = "/proc/self/exe";
  char next[] = {(char)(argc > 1 ? argv[1][0] + 1 : '1'), '\0'};
  char* arguments[] = {argv[0], next, NULL};
  if (next[0] > '9') return 0;

  start_churn();
  churn_bytes(8 * MIB);
  switch (next[0]) {
    case '1':
      execl(self, argv[0], next, NULL);
      break;
    case '2':
      execlp(self, argv[0], next, NULL);
      break;
    case '3':
      execle(self, argv[0], next, NULL, environ);
      break;
    case '4':
      execv(self, arguments);
      break;
    case '5':
      execvp(self, arguments);
      break;
    case '6':
      execve(self, arguments, environ);
      break;
    case '7':
      execvpe(self, arguments, environ);
      break;
    case '8':
      execveat(AT_FDCWD, self, arguments, environ, 0);
      break;
    default:
      fexecve(open(self, O_RDONLY), arguments, environ);
  }
  fail("exec form %s: %m", next);
}
