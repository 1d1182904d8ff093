// A block stays alive while its only pointer waits in a POSIX or System V message queue, also when
// it was queued twice and one copy has been taken out.
#include <mqueue.h>
#include <sys/msg.h>
#include "hazard.h"

struct message {
  long type;
  void* parcel;
};

static mqd_t posix;
static int system_v;

static NOINLINE void send_parcels(void) {
  struct message message = {1, make_parcel(1)};
  REQUIRE(msgsnd(system_v, &message, sizeof(void*), 0) == 0);
  void* parcel = make_parcel(2);
  for (int copy = 0; copy < 2; copy++)
    REQUIRE(mq_send(posix, (char*)&parcel, sizeof parcel, 0) == 0);
  REQUIRE(mq_receive(posix, (char*)&parcel, sizeof parcel, NULL) == sizeof parcel);
}

int main(void) {
  char name[32];
  snprintf(name, sizeof name, "/hazard-%d", getpid());
  posix = mq_open(name, O_RDWR | O_CREAT, 0600, &(struct mq_attr){.mq_maxmsg = 2, .mq_msgsize = 8});
  REQUIRE(posix >= 0 && mq_unlink(name) == 0 && (system_v = msgget(IPC_PRIVATE, 0600)) >= 0);
  send_parcels();
  churn();

  struct message message;
  REQUIRE(msgrcv(system_v, &message, sizeof(void*), 0, 0) == sizeof(void*));
  REQUIRE(msgctl(system_v, IPC_RMID, NULL) == 0);
  check_parcel(message.parcel, 1, "held by a System V queue");
  REQUIRE(mq_receive(posix, (char*)&message.parcel, sizeof(void*), NULL) == sizeof(void*));
  check_parcel(message.parcel, 2, "held by a POSIX queue");
}
