// Surviving reads of memory that turns out to be unreadable.
#pragma once

#include "base/function_ref.h"

namespace g1gc::scanner {

// Call before the first guarded read, and again at each pause, since a raw system call can replace
// the handlers. False if they cannot be installed.
[[nodiscard]] bool install_fault_handlers();

// On a thread that does not block them: runs `reads`, abandons it at a SIGSEGV or SIGBUS, and says
// whether it finished. No destructor runs on abandonment. Costs a few nanoseconds and no system
// call.
[[nodiscard]] bool run_guarded(FunctionRef<void()> reads);

}  // namespace g1gc::scanner
