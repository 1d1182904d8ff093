// A pointer inside a message stays good in a pipe or socket whose writing end has been closed, and
// behind thousands of later messages.
#include "hazard.h"

#include <sys/socket.h>

struct __attribute__((packed)) message {
  char kind;
  void* parcel;
};

static NOINLINE void send_parcel(int end, unsigned seed) {
  struct message message = {'p', make_parcel(seed)};
  REQUIRE(write(end, &message, sizeof message) == sizeof message);
}

static NOINLINE void receive_parcel(int end, unsigned seed, const char* what) {
  struct message message;
  REQUIRE(read(end, &message, sizeof message) == sizeof message);
  check_parcel(message.parcel, seed, what);
}

int main(void) {
  enum { BACKLOG = 600 };
  int piped[2], paired[2], busy[2];
  REQUIRE(pipe(piped) == 0 && pipe(busy) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, paired) == 0);
  send_parcel(piped[1], 1);
  send_parcel(paired[1], 2);
  REQUIRE(close(piped[1]) == 0 && close(paired[1]) == 0);
  for (unsigned i = 0; i < 2 * BACKLOG; i++) {
    send_parcel(busy[1], i);
    if (i >= BACKLOG) receive_parcel(busy[0], i - BACKLOG, "passed through a pipe");
  }
  churn();
  receive_parcel(piped[0], 1, "held in a closed pipe");
  receive_parcel(paired[0], 2, "held in a closed socket");
  for (unsigned i = BACKLOG; i < 2 * BACKLOG; i++) receive_parcel(busy[0], i, "held in a backlog");
}
