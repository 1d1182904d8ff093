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

  explicit SignalBlock(uint64_t blocked = kAllButFaults)
      : active_(sys::call(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &previous_, sizeof blocked) ==
                0) {}

  ~SignalBlock() {
    if (active_) sys::call(SYS_rt_sigprocmask, SIG_SETMASK, &previous_, nullptr, sizeof previous_);
  }

  SignalBlock(const SignalBlock&) = delete;
  SignalBlock& operator=(const SignalBlock&) = delete;

 private:
  uint64_t previous_ = 0;
  bool active_;
};

}  // namespace g1gc
