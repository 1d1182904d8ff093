// A thread that blocks every signal neither stalls collections nor loses blocks, can write to old
// blocks, and reads back the mask that it set.
#include "hazard.h"

static void** old;
static int step;

static void* work_with_signals_blocked(void* unused) {
  sigset_t all, current;
  sigfillset(&all);
  REQUIRE(pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
  void* volatile parcel = make_parcel(1);
  scrub();
  post(&step);

  await(&step, 2);
  store_parcel(&old[1000], 2);
  scrub();
  post(&step);

  await(&step, 4);
  check_parcel(parcel, 1, "held by a thread with all signals blocked");
  check_parcel(old[1000], 2, "stored with all signals blocked");
  REQUIRE(pthread_sigmask(SIG_SETMASK, NULL, &current) == 0);
  for (int number = 1; number <= SIGRTMAX; number++)
    if (number != SIGKILL && number != SIGSTOP && sigismember(&all, number) == 1 &&
        sigismember(&current, number) != 1)
      fail("signal %d is missing from the mask", number);
  return unused;
}

int main(void) {
  old = make_pointer_block(4 * PAGE);
  pthread_t worker = start_thread(work_with_signals_blocked, NULL);
  await(&step, 1);
  churn();
  post(&step);
  await(&step, 3);
  churn();
  post(&step);
  join_thread(worker);
}
