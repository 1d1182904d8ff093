// A block stays alive while its only pointer is the argument of a thread whose routine has not
// started. A pending signal, which only the new thread accepts, holds it up on the way there.
#include "hazard.h"

static int held_up, released;

static void hold_up(int signal_number) {
  (void)signal_number;
  post(&held_up);
  await(&released, 1);
}

static void* churn_while_held_up(void* unused) {
  await(&held_up, 1);
  churn();
  post(&released);
  return unused;
}

static void* check_argument(void* parcel) {
  check_parcel(parcel, 1, "held as a thread's argument");
  return NULL;
}

static NOINLINE void start_with_parcel(pthread_t* thread) {
  sigset_t none;
  sigemptyset(&none);
  pthread_attr_t attributes;
  REQUIRE(pthread_attr_init(&attributes) == 0);
  REQUIRE(pthread_attr_setsigmask_np(&attributes, &none) == 0);
  REQUIRE(pthread_create(thread, &attributes, check_argument, make_parcel(1)) == 0);
}

int main(void) {
  sigset_t alarm_only;
  sigemptyset(&alarm_only);
  sigaddset(&alarm_only, SIGALRM);
  REQUIRE(pthread_sigmask(SIG_BLOCK, &alarm_only, NULL) == 0);
  REQUIRE(signal(SIGALRM, hold_up) != SIG_ERR && kill(getpid(), SIGALRM) == 0);

  pthread_t churner = start_thread(churn_while_held_up, NULL), thread;
  start_with_parcel(&thread);
  scrub();
  join_thread(churner);
  join_thread(thread);
}
