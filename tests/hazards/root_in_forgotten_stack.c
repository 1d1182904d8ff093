// A stack from malloc stays alive while only the kernel knows it, as an alternate signal stack, or
// only a jmp_buf does, as that of a parked coroutine.
// cflags: -U_FORTIFY_SOURCE
#include "hazard.h"

#include <setjmp.h>

enum { SIZE = 256 * KIB };
static jmp_buf scheduler, coroutine;

// The handler leaves its frame behind on the alternate stack, to be resumed as a coroutine.
static void become_coroutine(int seed) {
  void* volatile parcel = make_parcel(seed);
  scrub();
  if (setjmp(coroutine) == 0) longjmp(scheduler, 1);
  check_parcel(parcel, seed, "held by a parked coroutine");
  longjmp(scheduler, 2);
}

static NOINLINE void install_stack(void) {
  REQUIRE(sigaltstack(&(stack_t){.ss_sp = make_block(SIZE, 1), .ss_size = SIZE}, NULL) == 0);
}

int main(void) {
  struct sigaction action = {.sa_handler = become_coroutine, .sa_flags = SA_ONSTACK};
  REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
  install_stack();
  if (setjmp(scheduler) == 0) raise(SIGUSR1);
  install_stack();
  churn();

  stack_t current;
  REQUIRE(sigaltstack(NULL, &current) == 0);
  check_block(current.ss_sp, SIZE / 2, 1, "held as the alternate stack");
  if (setjmp(scheduler) == 0) longjmp(coroutine, 1);
}
