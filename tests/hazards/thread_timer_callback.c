// SIGEV_THREAD callbacks, which run on threads that libc starts by itself, can allocate, collect
// and keep blocks on their stacks.
#include "hazard.h"

enum { CALLBACKS = 2 };
static int holding, released, finished;

static void on_timer(union sigval value) {
  void* volatile parcel = make_parcel(value.sival_int);
  scrub();
  churn_bytes(128 * MIB);
  post(&holding);
  await(&released, 1);
  check_parcel(parcel, value.sival_int, "held by a timer callback");
  post(&finished);
}

int main(void) {
  for (int i = 0; i < CALLBACKS; i++) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_int = i};
    event.sigev_notify_function = on_timer;
    timer_t timer;
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000000}, NULL) == 0);
  }
  await(&holding, CALLBACKS);
  churn();
  post(&released);
  await(&finished, CALLBACKS);
}
