// Signal masks and actions as the kernel sees them. libc's functions hide some signals, and are
// among those that we wrap.
#pragma once

#include <csignal>
#include <cstdint>

#include "base/syscall.h"

namespace g1gc {

using SignalMask = uint64_t;

inline constexpr int kLastSignal = 64;
inline constexpr SignalMask kAllSignals = ~SignalMask{0};

constexpr SignalMask signal_bit(int signal) { return SignalMask{1} << (signal - 1); }

// Returns the previous mask.
inline SignalMask change_signal_mask(int how, SignalMask mask) {
  SignalMask previous = 0;
  sys::call(SYS_rt_sigprocmask, how, &mask, &previous, sizeof mask);
  return previous;
}

// The mask that returning from a handler will set.
inline SignalMask& mask_on_return(ucontext_t& context) { return context.uc_sigmask.__val[0]; }

struct SignalAction {
  // On x86-64 every handler is passed all three, though `info` is filled only with SA_SIGINFO.
  using Handler = void (*)(int signal, siginfo_t* info, void* context);

  static constexpr uint64_t kHasRestorer = 0x0400'0000;

  // An action that returns from its handler as libc's do.
  static SignalAction of(Handler handler, uint64_t flags, SignalMask mask);

  bool is_ignored() const { return reinterpret_cast<uintptr_t>(handler) == 1; }
  bool has_handler() const { return handler != nullptr && !is_ignored(); }

  Handler handler = nullptr;  // Or SIG_DFL or SIG_IGN.
  uint64_t flags = 0;
  void (*restorer)() = nullptr;
  SignalMask mask = 0;
};

inline bool exchange_signal_action(int signal, const SignalAction* action, SignalAction* previous) {
  return sys::call(SYS_rt_sigaction, signal, action, previous, sizeof(SignalMask)) == 0;
}

}  // namespace g1gc
