#include "base/signals.h"

// Unwinders know a signal frame by these very instructions, provided that no unwind entry covers
// the byte before them. Debuggers know it by the name.
asm(R"(
  .pushsection .text
  nop
  .globl __restore_rt
  .hidden __restore_rt
  .type __restore_rt, @function
__restore_rt:
  movq $15, %rax
  syscall
  .size __restore_rt, . - __restore_rt
  .popsection
)");

namespace g1gc {

[[gnu::visibility("hidden")]] void return_from_handler() asm("__restore_rt");

SignalAction SignalAction::of(Handler handler, uint64_t flags, SignalMask mask) {
  return {handler, flags | kHasRestorer, return_from_handler, mask};
}

}  // namespace g1gc
