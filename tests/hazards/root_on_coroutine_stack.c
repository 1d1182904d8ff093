// A block stays alive while its only pointer is on the stack of a suspended coroutine, whether that
// stack came from malloc or from mmap with a guard page.
#include <ucontext.h>
#include "hazard.h"

#define STACK_SIZE (256 * KIB)

static const char* const names[] = {"held on a malloc'd stack", "held on an mmap'd stack"};
static ucontext_t scheduler, coroutines[2];

static void hold_on_stack(int index) {
  void* volatile parcel = make_parcel(index);
  scrub();
  REQUIRE(swapcontext(&coroutines[index], &scheduler) == 0);
  check_parcel(parcel, index, names[index]);
}

static void start_coroutine(int index, void* stack) {
  ucontext_t* context = &coroutines[index];
  REQUIRE(getcontext(context) == 0);
  context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
  context->uc_link = &scheduler;
  makecontext(context, (void (*)(void))hold_on_stack, 1, index);
  REQUIRE(swapcontext(&scheduler, context) == 0);
}

int main(void) {
  char* guarded = map_anonymous(PAGE + STACK_SIZE, MAP_PRIVATE | MAP_STACK);
  REQUIRE(mprotect(guarded, PAGE, PROT_NONE) == 0);
  start_coroutine(0, allocate(STACK_SIZE));
  start_coroutine(1, guarded + PAGE);
  churn();
  REQUIRE(swapcontext(&scheduler, &coroutines[0]) == 0);
  REQUIRE(swapcontext(&scheduler, &coroutines[1]) == 0);
}
