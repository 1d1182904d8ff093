// Waiting for a word to change.
#pragma once

#include <linux/futex.h>

#include <atomic>
#include <climits>
#include <cstdint>

#include "base/clock.h"
#include "base/syscall.h"

namespace g1gc {

using Futex = std::atomic<uint32_t>;

inline constexpr int64_t kForever = -1;

// Sleeps while `word` equals `value`. May return early.
inline void futex_wait(Futex& word, uint32_t value, int64_t timeout_ns = kForever) {
  const timespec timeout = to_timespec(timeout_ns);
  sys::call(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout_ns < 0 ? nullptr : &timeout);
}

inline void futex_wake(Futex& word, int waiters = INT_MAX) {
  sys::call(SYS_futex, &word, FUTEX_WAKE_PRIVATE, waiters);
}

// Spins for a few microseconds, which is less than sleeping and waking cost. True if `word` no
// longer equals `value`.
inline bool spin_while_equal(const Futex& word, uint32_t value, int spins = 200) {
  while (word.load(std::memory_order_acquire) == value) {
    if (spins-- == 0) return false;
    __builtin_ia32_pause();
  }
  return true;
}

}  // namespace g1gc
