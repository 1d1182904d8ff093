// Transfers of every kind that collections catch half-way still move everything.
// env:
// env: G1GC_BARRIER=mprotect
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include "hazard.h"

#define SIZE ((ssize_t)(2 * MIB))

enum { WRITEV, SEND, SENDMSG, SYSCALL, FWRITE, ROUTES };
static int ends[ROUTES][2], slow_ends[2];
static char data[SIZE];

static ssize_t send_by(int route, int fd) {
  struct iovec halves[] = {{data, SIZE / 2}, {data + SIZE / 2, SIZE / 2}};
  switch (route) {
    case WRITEV:
      return writev(fd, halves, 2);
    case SEND:
      return send(fd, data, SIZE, 0);
    case SENDMSG:
      return sendmsg(fd, &(struct msghdr){.msg_iov = halves, .msg_iovlen = 2}, 0);
    case SYSCALL:
      return syscall(SYS_write, fd, data, SIZE);
    default:
      return (ssize_t)fwrite(data, 1, SIZE, fdopen(fd, "w"));
  }
}

static void* send_all(void* number) {
  int route = (int)(intptr_t)number;
  ssize_t sent = send_by(route, ends[route][1]);
  if (sent != SIZE) fail("route %d sent %zd bytes", route, sent);
  return NULL;
}

static void receive_all(int fd, void* buffer) {
  REQUIRE(recv(fd, buffer, SIZE, MSG_WAITALL) == SIZE);
  check_block(buffer, SIZE, 1, "received");
}

static void* receive_slowly(void* buffer) {
  receive_all(slow_ends[0], buffer);
  return NULL;
}

int main(void) {
  fill_block(data, SIZE, 1);
  char* old = make_pointer_block(SIZE);
  pthread_t senders[ROUTES];
  for (intptr_t route = 0; route < ROUTES; route++) {
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends[route]) == 0);
    senders[route] = start_thread(send_all, (void*)route);
  }
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, slow_ends) == 0);
  pthread_t receiver = start_thread(receive_slowly, make_pointer_block(SIZE));
  REQUIRE(write(slow_ends[1], data, SIZE / 2) == SIZE / 2);

  start_churn();
  while (churning()) REQUIRE(getrandom(old, SIZE, 0) == SIZE);
  finish_churn();

  REQUIRE(write(slow_ends[1], data + SIZE / 2, SIZE / 2) == SIZE / 2);
  join_thread(receiver);
  for (int route = 0; route < ROUTES; route++) {
    receive_all(ends[route][0], old);
    join_thread(senders[route]);
  }
}
