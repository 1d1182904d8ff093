// A block stays alive while its only pointer is registered with the kernel as epoll data.
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include "hazard.h"

static NOINLINE int watch(int epoll, unsigned seed) {
  int fd = eventfd(0, 0);
  struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.ptr = make_parcel(seed)};
  REQUIRE(fd >= 0 && epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) == 0);
  return fd;
}

int main(void) {
  int epoll = epoll_create1(0), fds[16];
  REQUIRE(epoll >= 0);
  for (unsigned i = 0; i < COUNT(fds); i++) fds[i] = watch(epoll, i);
  churn();
  for (unsigned i = 0; i < COUNT(fds); i++) {
    struct epoll_event event;
    REQUIRE(eventfd_write(fds[i], 1) == 0 && epoll_wait(epoll, &event, 1, 0) == 1);
    check_parcel(event.data.ptr, i, "held as epoll data");
  }
}
