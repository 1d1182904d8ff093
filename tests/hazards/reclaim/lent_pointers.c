// Blocks whose pointers have come back from the kernel are reclaimed.
#include "hazard.h"

#include <sys/epoll.h>
#include <sys/socket.h>

enum { SIZE = 256 * KIB };
static int paired[2], epoll;

static NOINLINE void pass_through(const int ends[2], bool close_first) {
  void* block = allocate_zeroed(SIZE);
  REQUIRE(write(ends[1], &block, sizeof block) == sizeof block);
  if (close_first) REQUIRE(close(ends[1]) == 0);
  REQUIRE(read(ends[0], &block, sizeof block) == sizeof block);
}

static NOINLINE size_t leak(void) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  struct epoll_event event = {EPOLLIN, {.ptr = allocate_zeroed(SIZE)}};
  REQUIRE(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event) == 0);
  pass_through(ends, true);
  REQUIRE(close(ends[0]) == 0);
  pass_through(paired, false);
  REQUIRE(sigqueue(getpid(), SIGURG, (union sigval){.sival_ptr = allocate_zeroed(SIZE)}) == 0);
  return 4 * SIZE;
}

int main(void) {
  epoll = epoll_create1(0);
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, paired) == 0);
  expect_reclaimed(leak, "blocks lent to the kernel");
}
