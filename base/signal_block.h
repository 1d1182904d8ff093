// While one exists the calling thread takes no signal, so no handler can enter what it is doing.
#pragma once

#include <csignal>
#include <cstdint>

#include "base/syscall.h"

namespace g1gc {

class SignalBlock {
 public:
  // A fault with its signal blocked would be fatal, and the barrier may rely on faults.
  static constexpr uint64_t kAllButFaults =
      ~(uint64_t{1} << (SIGSEGV - 1) | uint64_t{1} << (SIGBUS - 1));

  explicit SignalBlock(uint64_t blocked = kAllButFaults) : previous_(begin(blocked)) {}
  ~SignalBlock() { end(previous_); }
  SignalBlock(const SignalBlock&) = delete;
  SignalBlock& operator=(const SignalBlock&) = delete;

  static uint64_t begin(uint64_t blocked = kAllButFaults) {
    uint64_t previous = 0;
    sys::call(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &previous, sizeof blocked);
    return previous;
  }

  static void end(uint64_t previous) {
    sys::call(SYS_rt_sigprocmask, SIG_SETMASK, &previous, nullptr, sizeof previous);
  }

 private:
  uint64_t previous_;
};

}  // namespace g1gc
