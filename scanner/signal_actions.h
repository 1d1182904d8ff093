// The program's signal actions. The kernel is given our handlers in their place, and the program is
// shown only what it installed.
//
// For most signals ours just makes a blocked thread wait out a pause before the program's runs.
// SIGSEGV and SIGBUS can also be claimed, whatever the program's action. Either way the kernel gets
// the program's flags and mask, so stacks, masks and restarts are as they would be without us.
#pragma once

#include <ucontext.h>

#include "base/compiler.h"
#include "base/signals.h"

namespace g1gc::scanner {

// Set while a vfork child runs on this thread's memory. Its actions are its own.
inline G1GC_THREAD_LOCAL bool in_vfork_child = false;

// rt_sigaction for the program. Zero, or a negative errno value.
long exchange_program_action(int signal, const SignalAction* action, SignalAction* previous);

// Has `handler` called for SIGSEGV and SIGBUS from now on. It passes on what is not its own.
[[nodiscard]] bool claim_fault_signals(SignalAction::Handler handler);
void renew_fault_claims();  // After alternate_stack_flag() has changed.
void pass_fault_to_program(int signal, siginfo_t& info, ucontext_t& context);

void reset_signal_actions_after_fork();

}  // namespace g1gc::scanner
