// System calls that the stop signal interrupts because no wrapper saw them: those that libc makes
// for itself, and inline ones.
#pragma once

#include <ucontext.h>

namespace g1gc::scanner {

// For the stop signal's handler, after the pause. If the thread was waiting in the kernel, goes on
// with that wait as a blocked thread, so that it is disturbed only once, and leaves the result in
// the context.
void finish_interrupted_call(ucontext_t& context);

}  // namespace g1gc::scanner
