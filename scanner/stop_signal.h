// The signal that stops a running thread. It is the one with which glibc spreads setuid over all
// threads, so programs cannot handle it, libc keeps it out of their masks, and it reaches libc's
// own threads. Deliveries that are not ours go on to glibc's handler.
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "base/signals.h"

namespace g1gc::scanner {

inline constexpr int kStopSignal = 33;

enum class StopHandler : uint8_t { kInPlace, kJustInstalled, kUnavailable };

// glibc replaces the handler at the program's first pthread_create, and drops our signals then.
StopHandler install_stop_handler();

// Our handlers run on a thread's alternate stack, since its own may be a tiny coroutine's. Once the
// program has set up an alternate stack that they would overflow, they never do.
void note_alternate_stack(size_t bytes);
uint64_t alternate_stack_flag();  // SA_ONSTACK or zero.

// Call before running a handler of the program. If that has too little of an alternate stack left
// to share it with ours, the thread takes no stop signal until it returns.
void shield_small_alternate_stack(const ucontext_t& context);

// For a program that sets this signal's action by a raw call, as some do for every signal. False if
// our handler is not installed, so that the kernel has to be asked.
bool exchange_displaced_action(const SignalAction* action, SignalAction& previous);

// Zero, or a negative errno value.
long send_stop_signal(pid_t process, pid_t thread);

}  // namespace g1gc::scanner
