// A block stays alive while its only pointer is the value of a signal that is queued or yet to
// come: from sigqueue, a message queue or asynchronous I/O.
#include "hazard.h"

#include <aio.h>
#include <mqueue.h>

struct request {
  struct aiocb control;
  void* parcel;
};

static struct sigevent notification(int number, void* value) {
  return (struct sigevent){
      .sigev_notify = SIGEV_SIGNAL, .sigev_signo = number, .sigev_value.sival_ptr = value};
}

static NOINLINE void lend_all(mqd_t queue) {
  REQUIRE(sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_ptr = make_parcel(1)}) == 0);
  struct sigevent event = notification(SIGRTMIN + 1, make_parcel(2));
  REQUIRE(mq_notify(queue, &event) == 0);
  struct request* request = allocate_zeroed(sizeof *request);
  request->parcel = make_parcel(3);
  request->control.aio_fildes = open("/dev/null", O_RDONLY);
  request->control.aio_sigevent = notification(SIGRTMIN + 2, request);
  REQUIRE(aio_read(&request->control) == 0);
}

static void* receive(int number) {
  sigset_t wanted;
  siginfo_t info;
  sigemptyset(&wanted);
  sigaddset(&wanted, number);
  REQUIRE(sigwaitinfo(&wanted, &info) == number);
  return info.si_value.sival_ptr;
}

int main(void) {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (int i = 0; i < 3; i++) sigaddset(&blocked, SIGRTMIN + i);
  REQUIRE(sigprocmask(SIG_BLOCK, &blocked, NULL) == 0);
  char name[32];
  snprintf(name, sizeof name, "/hazard-%d", getpid());
  mqd_t queue = mq_open(name, O_RDWR | O_CREAT, 0600, NULL);
  if (queue < 0) return 77;
  REQUIRE(mq_unlink(name) == 0);

  lend_all(queue);
  churn();
  REQUIRE(mq_send(queue, "", 1, 0) == 0);
  check_parcel(receive(SIGRTMIN), 1, "held by a queued signal");
  check_parcel(receive(SIGRTMIN + 1), 2, "held by a message queue");
  check_parcel(((struct request*)receive(SIGRTMIN + 2))->parcel, 3, "held by a completion signal");
}
