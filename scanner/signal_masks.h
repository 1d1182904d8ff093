// The signals that a thread must always be able to take: the stop signal and, under the mprotect
// barrier, SIGSEGV. They are left out of every mask that the program sets.
#pragma once

#include <ucontext.h>

#include "base/signals.h"

namespace g1gc::scanner {

SignalMask reserved_signals();

// rt_sigprocmask for the program, which reads back the reserved signals as it set them. Zero, or a
// negative errno value.
long change_program_mask(int how, const SignalMask* mask, SignalMask* previous);

// For threads whose mask was set behind our back, as libc does for its own. The first form is for a
// handler, and takes effect on return.
void admit_barrier_faults(ucontext_t& context);
void admit_barrier_faults();

}  // namespace g1gc::scanner
