// A block stays alive while its only pointer is the sigev_value of a POSIX timer.
#include "hazard.h"

static NOINLINE timer_t make_timer(unsigned seed) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM};
  event.sigev_value.sival_ptr = make_parcel(seed);
  timer_t timer;
  REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  return timer;
}

int main(void) {
  sigset_t alarm_only;
  sigemptyset(&alarm_only);
  sigaddset(&alarm_only, SIGALRM);
  REQUIRE(sigprocmask(SIG_BLOCK, &alarm_only, NULL) == 0);

  timer_t timers[8];
  for (unsigned i = 0; i < COUNT(timers); i++) timers[i] = make_timer(i);
  churn();
  for (unsigned i = 0; i < COUNT(timers); i++) {
    siginfo_t info;
    REQUIRE(timer_settime(timers[i], 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    REQUIRE(TEMP_FAILURE_RETRY(sigwaitinfo(&alarm_only, &info)) == SIGALRM);
    check_parcel(info.si_value.sival_ptr, i, "held as a timer's value");
  }
}
