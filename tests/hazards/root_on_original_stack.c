// While a thread allocates on a coroutine's stack, that stack and the thread's original one both
// keep blocks alive.
#include <ucontext.h>
#include "hazard.h"

#define STACK_SIZE (256 * KIB)

static void churn_on_coroutine(void) {
  void* volatile parcel = make_parcel(2);
  churn();
  check_parcel(parcel, 2, "held on the running coroutine's stack");
}

static void* switch_to(void* stack) {
  void* volatile parcel = make_parcel(1);
  scrub();
  ucontext_t original, coroutine;
  REQUIRE(getcontext(&coroutine) == 0);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
  coroutine.uc_link = &original;
  makecontext(&coroutine, churn_on_coroutine, 0);
  REQUIRE(swapcontext(&original, &coroutine) == 0);
  check_parcel(parcel, 1, "held on the original stack");
  return NULL;
}

int main(void) {
  switch_to(allocate(STACK_SIZE));
  join_thread(start_thread(switch_to, map_anonymous(STACK_SIZE, MAP_PRIVATE)));
}
