// Setting signal actions and masks, and queueing signals. libc's older forms do not go through its
// sigaction symbol, so each is stated here in terms of ours.
#include "base/signals.h"

#include <pthread.h>

#include <atomic>
#include <csignal>

#include "base/range.h"
#include "preload/interception.h"
#include "preload/next.h"
#include "scanner/lent.h"
#include "scanner/signal_actions.h"
#include "scanner/signal_masks.h"

namespace g1gc::preload {
namespace {

constexpr SignalMask kLibcSignals = signal_bit(32) | signal_bit(33);

constinit std::atomic<SignalMask> interrupting{0};  // As siginterrupt asked.

template <class To, class From>
To function_cast(From function) {
  return reinterpret_cast<To>(reinterpret_cast<void*>(function));
}

bool is_for_programs(int signal) {
  return signal >= 1 && signal <= kLastSignal && (signal_bit(signal) & kLibcSignals) == 0;
}

int exchange(int signal, const SignalAction* action, SignalAction* previous) {
  return static_cast<int>(set_errno_from(
      is_for_programs(signal) ? scanner::exchange_program_action(signal, action, previous)
                              : -EINVAL));
}

sighandler_t set_handler(int signal, sighandler_t handler, uint64_t flags, SignalMask mask = 0) {
  const auto action = SignalAction::of(function_cast<SignalAction::Handler>(handler), flags, mask);
  SignalAction previous;
  return exchange(handler == SIG_ERR ? 0 : signal, &action, &previous) == 0
             ? function_cast<sighandler_t>(previous.handler)
             : SIG_ERR;
}

long change_mask(int how, const sigset_t* set, sigset_t* previous) {
  const SignalMask mask = set == nullptr ? 0 : set->__val[0] & ~kLibcSignals;
  return scanner::change_program_mask(how, set == nullptr ? nullptr : &mask,
                                      previous == nullptr ? nullptr : &previous->__val[0]);
}

// Returns the previous mask.
SignalMask change_mask(int how, SignalMask mask) {
  mask &= ~kLibcSignals;
  scanner::change_program_mask(how, &mask, &mask);
  return mask;
}

int change_mask_of(int how, int signal) {
  if (!is_for_programs(signal)) return static_cast<int>(set_errno_from(-EINVAL));
  change_mask(how, signal_bit(signal));
  return 0;
}

}  // namespace

#define G1GC_ALIAS(name, target) \
  asm(".globl " #name "\n.type " #name ", @function\n.set " #name ", " #target)

G1GC_WRAPPER int sigaction(int signal, const struct sigaction* action,
                           struct sigaction* previous) noexcept {
  SignalAction wanted;
  SignalAction found;
  if (action != nullptr) {
    wanted = SignalAction::of(action->sa_sigaction, action->sa_flags, action->sa_mask.__val[0]);
  }
  if (exchange(signal, action == nullptr ? nullptr : &wanted, &found) != 0) return -1;
  if (previous != nullptr) {
    previous->sa_sigaction = found.handler;
    previous->sa_mask = {{found.mask}};
    previous->sa_flags = static_cast<int>(found.flags);
    previous->sa_restorer = found.restorer;
  }
  return 0;
}
G1GC_ALIAS(__sigaction, sigaction);

G1GC_WRAPPER sighandler_t signal(int signal, sighandler_t handler) noexcept {
  const SignalMask itself = is_for_programs(signal) ? signal_bit(signal) : 0;
  return set_handler(signal, handler, (interrupting & itself) != 0 ? 0 : SA_RESTART, itself);
}
G1GC_ALIAS(bsd_signal, signal);
G1GC_ALIAS(ssignal, signal);

G1GC_WRAPPER sighandler_t sysv_signal(int signal, sighandler_t handler) noexcept {
  return set_handler(signal, handler, SA_RESETHAND | SA_NODEFER);
}
G1GC_ALIAS(__sysv_signal, sysv_signal);

G1GC_WRAPPER int sigignore(int signal) noexcept {
  return set_handler(signal, SIG_IGN, 0) == SIG_ERR ? -1 : 0;
}

G1GC_WRAPPER sighandler_t sigset(int signal, sighandler_t handler) noexcept {
  SignalAction previous;
  if (exchange(signal, nullptr, &previous) != 0) return SIG_ERR;
  const bool holds = handler == SIG_HOLD;
  if (!holds && set_handler(signal, handler, 0) == SIG_ERR) return SIG_ERR;
  const SignalMask blocked = change_mask(holds ? SIG_BLOCK : SIG_UNBLOCK, signal_bit(signal));
  return (blocked & signal_bit(signal)) != 0 ? SIG_HOLD
                                             : function_cast<sighandler_t>(previous.handler);
}

G1GC_WRAPPER int siginterrupt(int signal, int interrupts) noexcept {
  SignalAction action;
  if (exchange(signal, nullptr, &action) != 0) return -1;
  if (interrupts != 0) {
    interrupting |= signal_bit(signal);
    action.flags &= ~uint64_t{SA_RESTART};
  } else {
    interrupting &= ~signal_bit(signal);
    action.flags |= SA_RESTART;
  }
  return exchange(signal, &action, nullptr);
}

G1GC_WRAPPER int sigprocmask(int how, const sigset_t* set, sigset_t* previous) noexcept {
  return static_cast<int>(set_errno_from(change_mask(how, set, previous)));
}

G1GC_WRAPPER int pthread_sigmask(int how, const sigset_t* set, sigset_t* previous) noexcept {
  return static_cast<int>(-change_mask(how, set, previous));
}

G1GC_WRAPPER int sighold(int signal) noexcept { return change_mask_of(SIG_BLOCK, signal); }
G1GC_WRAPPER int sigrelse(int signal) noexcept { return change_mask_of(SIG_UNBLOCK, signal); }

G1GC_WRAPPER int sigblock(int mask) noexcept {
  return static_cast<int>(change_mask(SIG_BLOCK, static_cast<uint32_t>(mask)));
}

G1GC_WRAPPER int sigsetmask(int mask) noexcept {
  return static_cast<int>(change_mask(SIG_SETMASK, static_cast<uint32_t>(mask)));
}

G1GC_WRAPPER int sigqueue(pid_t process, int signal, const sigval value) noexcept {
  const int result = G1GC_NEXT(sigqueue)(process, signal, value);
  if (result == 0) scanner::lend_to_signal(signal, address_of(value.sival_ptr));
  return result;
}

G1GC_WRAPPER int pthread_sigqueue(pthread_t thread, int signal, const sigval value) noexcept {
  const int result = G1GC_NEXT(pthread_sigqueue)(thread, signal, value);
  if (result == 0) scanner::lend_to_signal(signal, address_of(value.sival_ptr));
  return result;
}

}  // namespace g1gc::preload
