// System calls can write their results into old blocks that hold pointers.
#include <dirent.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include "hazard.h"

// Large enough that no two results share a page.
static void* make_result(void) { return make_pointer_block(2 * PAGE); }

static int count_entries(DIR* directory) {
  int count = 0;
  for (errno = 0; readdir(directory);) count++;
  REQUIRE(errno == 0);
  return count;
}

int main(void) {
  int ends[2], epoll = epoll_create1(0);
  REQUIRE(pipe(ends) == 0 && write(ends[1], "abc", 3) == 3);
  REQUIRE(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){EPOLLIN, {.u64 = 7}}) ==
          0);
  pid_t child = fork();
  if (child == 0) _exit(5);
  DIR* directory = opendir("/");
  REQUIRE(child > 0 && directory && chdir("/") == 0);
  int entries = count_entries(directory);
  rewinddir(directory);

  struct stat* file = make_result();
  struct epoll_event* event = make_result();
  struct pollfd* watched = make_result();
  struct rusage* usage = make_result();
  int *available = make_result(), *status = make_result();
  char *path = make_result(), *noise = make_result();
  *watched = (struct pollfd){.fd = ends[0], .events = POLLIN};
  churn();

  REQUIRE(fstat(ends[0], file) == 0 && S_ISFIFO(file->st_mode));
  REQUIRE(count_entries(directory) == entries);
  REQUIRE(epoll_wait(epoll, event, 1, 0) == 1 && event->data.u64 == 7);
  REQUIRE(poll(watched, 1, 0) == 1 && watched->revents == POLLIN);
  REQUIRE(ioctl(ends[0], FIONREAD, available) == 0 && *available == 3);
  REQUIRE(getcwd(path, PAGE) == path && strcmp(path, "/") == 0);
  REQUIRE(getrandom(noise, 256, 0) == 256);
  REQUIRE(wait4(child, status, 0, usage) == child && WEXITSTATUS(*status) == 5);
}
