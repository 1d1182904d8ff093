#include "scanner/signal_masks.h"

#include "base/compiler.h"
#include "heap/mprotect_barrier.h"
#include "scanner/stop_signal.h"

namespace g1gc::scanner {
namespace {

G1GC_THREAD_LOCAL SignalMask believed_blocked = 0;

SignalMask barrier_signals() { return heap::uses_mprotect() ? signal_bit(SIGSEGV) : 0; }

}  // namespace

SignalMask reserved_signals() { return signal_bit(kStopSignal) | barrier_signals(); }

long change_program_mask(int how, const SignalMask* mask, SignalMask* previous) {
  const SignalMask asked = mask == nullptr ? 0 : *mask;
  const SignalMask applied = how == SIG_UNBLOCK ? asked : asked & ~reserved_signals();
  const SignalMask believed = believed_blocked;
  SignalMask old = 0;
  const long result = sys::call_unchecked(SYS_rt_sigprocmask, how,
                                          mask == nullptr ? nullptr : &applied, &old, sizeof old);
  if (result != 0) return result;
  if (previous != nullptr) *previous = old | believed;
  if (mask != nullptr) {
    const SignalMask kept = how == SIG_SETMASK ? 0 : believed;
    believed_blocked = how == SIG_UNBLOCK ? kept & ~asked : kept | (asked & ~applied);
  }
  return 0;
}

void admit_barrier_faults(ucontext_t& context) { mask_on_return(context) &= ~barrier_signals(); }

void admit_barrier_faults() {
  if (barrier_signals() != 0) change_signal_mask(SIG_UNBLOCK, barrier_signals());
}

}  // namespace g1gc::scanner
