// An epoll entry outlives its descriptor while a duplicate of that is open, and so does the block
// that it points to, although the number is added again.
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include "hazard.h"

// Returns a duplicate. Each call gets the same number for the original.
static NOINLINE int watch_and_close(int epoll, unsigned seed) {
  int fd = eventfd(0, 0);
  struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.ptr = make_parcel(seed)};
  REQUIRE(fd >= 0 && epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) == 0);
  int duplicate = dup(fd);
  REQUIRE(duplicate >= 0 && close(fd) == 0);
  return duplicate;
}

int main(void) {
  int epolls[4], fds[16];
  // The instances share a number too.
  for (unsigned i = 0, next = 0; i < COUNT(epolls); i++) {
    int epoll = epoll_create1(0);
    while (next < (i + 1) * COUNT(fds) / COUNT(epolls)) {
      fds[next] = watch_and_close(epoll, next);
      next++;
    }
    epolls[i] = dup(epoll);
    REQUIRE(epolls[i] >= 0 && close(epoll) == 0);
  }
  churn();
  for (unsigned i = 0; i < COUNT(fds); i++) {
    struct epoll_event event;
    int epoll = epolls[i * COUNT(epolls) / COUNT(fds)];
    REQUIRE(eventfd_write(fds[i], 1) == 0 && epoll_wait(epoll, &event, 1, 0) == 1);
    check_parcel(event.data.ptr, i, "held by an entry whose descriptor is closed");
  }
}
