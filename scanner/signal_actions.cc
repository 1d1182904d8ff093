#include "scanner/signal_actions.h"

#include <array>
#include <atomic>
#include <memory>

#include "base/lock.h"
#include "base/signal_block.h"
#include "scanner/blocking.h"
#include "scanner/signal_masks.h"
#include "scanner/stop_signal.h"

namespace g1gc::scanner {
namespace {

using Handler = SignalAction::Handler;

struct Relayed {
  // By whether they take a siginfo, so that none is ever called under its predecessor's flags.
  std::array<std::atomic<Handler>, 2> handlers{};
  std::atomic<SignalMask> omitted_from_mask{0};
};

struct Claimed {
  SignalAction action;
  // The action before one that was set behind our back, which may chain to us for it.
  SignalAction displaced;
};

constinit std::array<Relayed, kLastSignal + 1> relayed{};

constinit Lock claim_lock{LockRank::kLeaf};  // Guards these two.
constinit Handler fault_handler = nullptr;
constinit std::array<Claimed, 2> claimed{};

Claimed& claim_on(int signal) { return claimed[signal == SIGSEGV ? 0 : 1]; }

// No handler may interrupt the lock's holder, since handlers take it too.
struct ClaimsLocked {
  SignalBlock no_handlers{kAllSignals};
  Locked locked{claim_lock};
};

void run_handler(Handler handler, int signal, siginfo_t* info, void* context) {
  const auto& interrupted = *static_cast<ucontext_t*>(context);
  shield_small_alternate_stack(interrupted);
  const Awake awake(interrupted);
  handler(signal, info, context);
}

template <bool kTakesInfo>
void relay(int signal, siginfo_t* info, void* context) {
  // The kernel puts the context right above the return address. Any other caller is a handler that
  // chains to this one, and may have passed only the number.
  const Handler handler = relayed[signal].handlers[kTakesInfo];
  if (context == __builtin_dwarf_cfa()) {
    run_handler(handler, signal, info, context);
  } else {
    handler(signal, info, context);
  }
}

SignalAction as_the_program_set(int signal, SignalAction action) {
  if (action.handler == relay<false> || action.handler == relay<true>) {
    action.handler = relayed[signal].handlers[action.handler == relay<true> ? 1 : 0];
    action.mask |= relayed[signal].omitted_from_mask;
  }
  return action;
}

long exchange_relayed(int signal, const SignalAction* action, SignalAction& previous) {
  Relayed& entry = relayed[signal];
  const std::array<Handler, 2> old_handlers{entry.handlers[0], entry.handlers[1]};
  const SignalMask old_omitted = entry.omitted_from_mask;
  SignalAction installed = action == nullptr ? SignalAction{} : as_the_program_set(signal, *action);
  if (installed.has_handler() && !in_vfork_child) {
    const bool takes_info = (installed.flags & SA_SIGINFO) != 0;
    entry.handlers[takes_info ? 1 : 0] = installed.handler;
    entry.omitted_from_mask = installed.mask & reserved_signals();
    installed.handler = takes_info ? relay<true> : relay<false>;
    installed.mask &= ~reserved_signals();
  }
  const long result =
      sys::call_unchecked(SYS_rt_sigaction, signal, action == nullptr ? nullptr : &installed,
                          &previous, sizeof(SignalMask));
  if (previous.handler == relay<false> || previous.handler == relay<true>) {
    previous.handler = old_handlers[previous.handler == relay<true> ? 1 : 0];
    previous.mask |= old_omitted;
  }
  return result;
}

bool install_claim(int signal) {
  const SignalAction& wanted = claim_on(signal).action;
  constexpr uint64_t kMirrored = SA_ONSTACK | SA_RESTART | SA_NODEFER;
  uint64_t flags =
      wanted.has_handler() ? wanted.flags & kMirrored : alternate_stack_flag() | SA_RESTART;
  if ((reserved_signals() & signal_bit(signal)) != 0) flags |= SA_NODEFER;
  const SignalAction ours =
      SignalAction::of(fault_handler, flags | SA_SIGINFO, wanted.mask & ~reserved_signals());
  return exchange_signal_action(signal, &ours, nullptr);
}

long exchange_claimable(int signal, const SignalAction* action, SignalAction& previous) {
  const ClaimsLocked locked;
  if (fault_handler == nullptr) return exchange_relayed(signal, action, previous);
  SignalAction& current = claim_on(signal).action;
  previous = current;
  if (action == nullptr) return 0;
  // To exec, our handler is as good as the default.
  if (in_vfork_child) {
    SignalAction ignored;
    return action->handler == nullptr ? 0 : exchange_relayed(signal, action, ignored);
  }
  current = action->handler == fault_handler ? claim_on(signal).displaced : *action;
  current.mask &= ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
  install_claim(signal);
  return 0;
}

// Raised again so that it ends the process in the context where it arose.
void take_default_action(int signal, siginfo_t& info) {
  const SignalAction fatal;
  change_signal_mask(SIG_BLOCK, signal_bit(signal));
  exchange_signal_action(signal, &fatal, nullptr);
  sys::call(SYS_rt_tgsigqueueinfo, sys::call(SYS_getpid), sys::call(SYS_gettid), signal, &info);
}

SignalAction take_action(int signal, bool chained) {
  const ClaimsLocked locked;
  SignalAction& action = chained ? claim_on(signal).displaced : claim_on(signal).action;
  const SignalAction taken = action;
  if (action.has_handler() && (action.flags & SA_RESETHAND) != 0) action.handler = nullptr;
  return taken;
}

}  // namespace

long exchange_program_action(int signal, const SignalAction* action, SignalAction* previous) {
  if (signal < 1 || signal > kLastSignal) return -EINVAL;
  const SignalAction copy = action == nullptr ? SignalAction{} : *action;
  if (action != nullptr) action = &copy;
  SignalAction old;
  long result = 0;
  if (signal == SIGSEGV || signal == SIGBUS) {
    result = exchange_claimable(signal, action, old);
  } else if (signal != kStopSignal || in_vfork_child || !exchange_displaced_action(action, old)) {
    result = exchange_relayed(signal, action, old);
  }
  if (result == 0 && previous != nullptr) *previous = old;
  return result;
}

bool claim_fault_signals(Handler handler) {
  const auto is_claimed = [&](int signal, SignalAction& found) {
    return exchange_signal_action(signal, nullptr, &found) && found.handler == handler;
  };
  SignalAction found;
  if (is_claimed(SIGSEGV, found) && is_claimed(SIGBUS, found)) return true;
  if (sys::refused(SYS_rt_sigaction)) return false;
  const ClaimsLocked locked;
  fault_handler = handler;
  for (const int signal : {SIGSEGV, SIGBUS}) {
    if (is_claimed(signal, found)) continue;
    Claimed& claim = claim_on(signal);
    claim.displaced = claim.action;
    claim.action = as_the_program_set(signal, found);
    if (!install_claim(signal)) return false;
  }
  return true;
}

void renew_fault_claims() {
  const ClaimsLocked locked;
  if (fault_handler == nullptr) return;
  for (const int signal : {SIGSEGV, SIGBUS}) install_claim(signal);
}

void pass_fault_to_program(int signal, siginfo_t& info, ucontext_t& context) {
  // The kernel clears uc_link, so a mark there shows a handler chaining back to us.
  const bool chained = context.uc_link == &context;
  context.uc_link = &context;
  const Awake awake(context);
  const SignalAction action = take_action(signal, chained);
  const bool was_sent = info.si_code <= 0;
  if (action.has_handler()) {
    run_handler(action.handler, signal, &info, &context);
  } else if (!action.is_ignored() || !was_sent) {
    take_default_action(signal, info);
  }
}

void reset_signal_actions_after_fork() { std::construct_at(&claim_lock, LockRank::kLeaf); }

}  // namespace g1gc::scanner
