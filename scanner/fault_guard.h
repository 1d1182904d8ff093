// Surviving reads of memory that turns out to be unreadable.
#pragma once

#include "base/function_ref.h"
#include "base/signals.h"

namespace g1gc::scanner {

// Call before the first guarded read, and again at each pause, since a raw system call can replace
// the handlers. False if they cannot be installed.
[[nodiscard]] bool install_fault_handlers();

// On a thread that does not block them: runs `reads`, abandons it at a SIGSEGV or SIGBUS, and says
// whether it finished. No destructor runs on abandonment. Costs a few nanoseconds and no system
// call.
[[nodiscard]] bool run_guarded(FunctionRef<void()> reads);

// Changes whenever a service thread takes or sends on a fault signal among `signals` that was meant
// for the program. That can wake a thread which waits for the signal, and leave it with nothing.
uint32_t stray_movements(SignalMask signals);

}  // namespace g1gc::scanner
