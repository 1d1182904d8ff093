// The parent leaks before it forks, and each child leaks a size of its own.
#include "leak.h"

int main(int argc, char** argv) {
  if (argc > 1) {
    leak(1, 3000);
    return 0;
  }
  leak(1, 1000);
  pid_t child = fork();
  if (child == 0) {
    leak(1, 2000);
    _exit(0);
  }
  require_success(child);

  // This one outlives its parent.
  int parent_alive[2];
  REQUIRE(pipe(parent_alive) == 0);
  if (fork() == 0) {
    close(parent_alive[1]);
    char nothing;
    REQUIRE(read(parent_alive[0], &nothing, 1) == 0);
    execl(argv[0], argv[0], "again", NULL);
  }
}
