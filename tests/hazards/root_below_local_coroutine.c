// A coroutine's stack is a local array, so live frames lie below the stack pointer while it runs.
#include <ucontext.h>
#include "hazard.h"

static ucontext_t caller, coroutine;

static void run_coroutine(void) { churn(); }

static NOINLINE void hold_and_switch(void) {
  void* slots[256] = {0};  // Deep enough to be clear of the red zone.
  store_parcel(&slots[0], 1);
  scrub();
  REQUIRE(swapcontext(&caller, &coroutine) == 0);
  check_parcel(slots[0], 1, "held below the coroutine's stack");
}

int main(void) {
  char stack[512 * KIB];
  REQUIRE(getcontext(&coroutine) == 0);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, run_coroutine, 0);
  hold_and_switch();
  opaque(stack);
}
