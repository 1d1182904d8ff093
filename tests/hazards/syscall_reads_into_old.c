// Reads into old blocks that hold pointers are complete and never fail with EFAULT.
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include "hazard.h"

#define SIZE ((ssize_t)(64 * KIB))

enum { READ, READV, PREAD, RECVMSG, SYSCALL, FREAD, FREAD_BUFFER, ROUTES };
static const char* const names[] = {"read",    "readv", "pread",  "recvmsg",
                                    "syscall", "fread", "setvbuf"};
static char data[SIZE], *old[ROUTES];

static int open_data(void) {
  int fd = memfd_create("data", 0);
  REQUIRE(fd >= 0 && pwrite(fd, data, SIZE, 0) == SIZE);
  return fd;
}

int main(void) {
  fill_block(data, SIZE, 1);
  for (int route = 0; route < ROUTES; route++) old[route] = make_pointer_block(SIZE);
  FILE *direct = fdopen(open_data(), "r"), *buffered = fdopen(open_data(), "r");
  REQUIRE(direct && buffered && setvbuf(buffered, old[FREAD_BUFFER], _IOFBF, SIZE) == 0);
  int sockets[2];
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  REQUIRE(write(sockets[1], data, SIZE) == SIZE);
  churn();

  REQUIRE(read(open_data(), old[READ], SIZE) == SIZE);
  struct iovec parts[] = {{old[READV], 100}, {old[READV] + 100, SIZE - 100}};
  REQUIRE(readv(open_data(), parts, 2) == SIZE);
  REQUIRE(pread(open_data(), old[PREAD], SIZE, 0) == SIZE);
  struct msghdr message = {.msg_iov = &(struct iovec){old[RECVMSG], SIZE}, .msg_iovlen = 1};
  REQUIRE(recvmsg(sockets[0], &message, MSG_WAITALL) == SIZE);
  REQUIRE(syscall(SYS_read, open_data(), old[SYSCALL], SIZE) == SIZE);
  REQUIRE(fread(old[FREAD], 1, SIZE, direct) == SIZE);
  char head[100];
  REQUIRE(fread(head, 1, sizeof head, buffered) == sizeof head);
  check_block(head, sizeof head, 1, "buffered fread");

  for (int route = 0; route < ROUTES; route++) check_block(old[route], SIZE, 1, names[route]);
}
