// Collections go on when the program resets every signal, or adds SA_ONSTACK to every handler as
// Go's runtime does, by raw calls that reach libc's own signals too.
// env:
// env: G1GC_BARRIER=mprotect
#include <sys/syscall.h>
#include "hazard.h"

struct raw_action {
  void* handler;
  uint64_t flags, restorer, mask;
};

static void reinstall_all(bool reset) {
  for (int number = 1; number <= SIGRTMAX; number++) {
    struct raw_action action = {0};
    if (!reset) syscall(SYS_rt_sigaction, number, NULL, &action, sizeof action.mask);
    action.flags |= SA_ONSTACK;
    syscall(SYS_rt_sigaction, number, &action, NULL, sizeof action.mask);
  }
}

int main(void) {
  stack_t stack = {.ss_sp = allocate(32 * KIB), .ss_size = 32 * KIB};
  REQUIRE(sigaltstack(&stack, NULL) == 0);
  void** old = make_pointer_block(PAGE);
  void* volatile parcel = make_parcel(1);
  for (int reset = 0; reset < 2; reset++) {
    scrub();
    start_churn();
    while (churning()) {
      reinstall_all(reset);
      old[1] = old[0];
    }
    finish_churn();
  }
  check_parcel(parcel, 1, "held by a thread with an alternate stack");
}
