// A collector's signal overflows neither an alternate stack that the program's handler nearly
// fills, nor one that is too small for any handler and is never used.
// cflags: -Wl,-z,now
// env: G1GC_STRESS=4m
// env: G1GC_BARRIER=mprotect
#include <sys/auxv.h>
#include "hazard.h"

static void set_alternate_stack(size_t size) {
  char* guarded = map_anonymous(PAGE + size, MAP_PRIVATE);
  REQUIRE(mprotect(guarded, PAGE, PROT_NONE) == 0);
  REQUIRE(sigaltstack(&(stack_t){.ss_sp = guarded + PAGE, .ss_size = size}, NULL) == 0);
}

static void linger(int number) {
  volatile char frame[2 * KIB];
  for (size_t i = 0; i < 50 * sizeof frame; i++) frame[i % sizeof frame] = (char)number;
}

int main(void) {
  size_t kernel_frame = getauxval(AT_MINSIGSTKSZ);
  if (kernel_frame == 0) return 77;
  set_alternate_stack(kernel_frame + 3 * KIB);
  struct sigaction action = {.sa_handler = linger, .sa_flags = SA_ONSTACK};
  REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
  start_churn();
  while (churning()) raise(SIGUSR1);
  finish_churn();

  set_alternate_stack(2 * KIB);
  start_churn();
  while (churning()) sched_yield();
  finish_churn();
}
