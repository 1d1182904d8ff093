// What an epoll entry pointed to is garbage once its file is closed and its number added again.
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include "api.h"

static NOINLINE struct g1gc_weak watch_and_close(int epoll, int* duplicate) {
  int fd = eventfd(0, 0);
  struct epoll_event event = {.events = EPOLLIN, .data.ptr = make_parcel(1)};
  REQUIRE(fd >= 0 && epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) == 0);
  *duplicate = dup(fd);
  REQUIRE(*duplicate >= 0 && close(fd) == 0);
  return g1gc_make_weak(event.data.ptr);
}

int main(void) {
  int epoll = epoll_create1(0), duplicates[9];
  struct g1gc_weak targets[COUNT(duplicates)];
  for (size_t i = 0; i < COUNT(targets); i++) targets[i] = watch_and_close(epoll, &duplicates[i]);
  for (size_t closed = 0; closed + 1 < COUNT(targets); closed++) {
    close(duplicates[closed]);
    collect();
    for (size_t i = 0; i < COUNT(targets); i++) REQUIRE(is_cleared(targets[i]) == (i <= closed));
  }
}
