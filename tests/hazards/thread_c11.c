// Threads from thrd_create, which bypasses the pthread_create symbol, keep their blocks, even one
// that never calls malloc itself.
#include <threads.h>
#include "hazard.h"

static void* volatile handover;
static int holding, released;

static NOINLINE void stash(void) { handover = make_parcel(1); }

static int hold_without_allocating(void* unused) {
  (void)unused;
  void* volatile parcel = handover;
  handover = NULL;
  scrub();
  post(&holding);
  await(&released, 1);
  check_parcel(parcel, 1, "held by a C11 thread that never allocates");
  return 11;
}

static int hold_and_churn(void* unused) {
  (void)unused;
  void* volatile parcel = make_parcel(2);
  churn();
  check_parcel(parcel, 2, "held by an allocating C11 thread");
  return 22;
}

int main(void) {
  thrd_t idle, busy;
  int result;
  stash();
  scrub();
  REQUIRE(thrd_create(&idle, hold_without_allocating, NULL) == thrd_success);
  await(&holding, 1);
  REQUIRE(thrd_create(&busy, hold_and_churn, NULL) == thrd_success);
  REQUIRE(thrd_join(busy, &result) == thrd_success && result == 22);
  post(&released);
  REQUIRE(thrd_join(idle, &result) == thrd_success && result == 11);
}
