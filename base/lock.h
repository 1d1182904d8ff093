// The library's mutex. Its holder is never stopped, so a pause finds every lock free.
#pragma once

#include <cstdint>

#include "base/check.h"
#include "base/futex.h"
#include "base/no_stop.h"

namespace g1gc {

// A thread takes locks in this order only. Checked builds verify it.
enum class LockRank : uint8_t {
  kControl,      // starting and ending the collector's threads
  kAnnotations,  // pins, weak references
  kSamples,
  kUnwinder,
  kThreads,
  kHeap,
  kLeaf,   // the tracer's queue, signal actions
  kRoots,  // what wrappers record for the root scan; signal handlers take it too
};

class Lock {
 public:
  explicit constexpr Lock(LockRank rank) : rank_bit_(1U << static_cast<unsigned>(rank)) {}

  void lock() {
    NoStop::enter();
    G1GC_DCHECK(held_ranks_ < rank_bit_);
    if constexpr (kChecked) held_ranks_ |= rank_bit_;
    uint32_t expected = kUnlocked;
    if (!state_.compare_exchange_strong(expected, kLocked, std::memory_order_acquire)) wait();
  }

  void unlock() {
    if constexpr (kChecked) held_ranks_ &= ~rank_bit_;
    if (state_.exchange(kUnlocked, std::memory_order_release) == kContended) futex_wake(state_, 1);
    NoStop::leave();
  }

 private:
  enum : uint32_t { kUnlocked, kLocked, kContended };

  G1GC_NOINLINE void wait() {
    uint32_t expected = kUnlocked;
    if (spin_while_equal(state_, kLocked) && state_.compare_exchange_strong(expected, kLocked)) {
      return;
    }
    while (state_.exchange(kContended) != kUnlocked) futex_wait(state_, kContended);
  }

  static inline G1GC_THREAD_LOCAL uint32_t held_ranks_ = 0;
  Futex state_{kUnlocked};
  uint32_t rank_bit_;
};

class Locked {
 public:
  explicit Locked(Lock& lock) : lock_(lock) { lock_.lock(); }
  ~Locked() { lock_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  Lock& lock_;
};

}  // namespace g1gc
