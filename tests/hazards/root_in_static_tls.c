// A block stays alive while its only pointer is a thread-local variable of the main thread or of a
// secondary one, whichever thread is allocating.
#include "hazard.h"

static __thread void* local;
static int holding, released;

static NOINLINE void stash(unsigned seed) { local = make_parcel(seed); }

static void* hold_in_tls(void* unused) {
  stash(2);
  scrub();
  post(&holding);
  await(&released, 1);
  check_parcel(local, 2, "held in a secondary thread's TLS");
  return unused;
}

int main(void) {
  stash(1);
  scrub();
  pthread_t holder = start_thread(hold_in_tls, NULL);
  await(&holding, 1);
  churn();
  start_churn();
  finish_churn();
  post(&released);
  join_thread(holder);
  check_parcel(local, 1, "held in the main thread's TLS");
}
