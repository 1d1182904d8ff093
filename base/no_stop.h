// Sections in which a thread is never stopped for a collection. A stop that arrives inside one is
// taken at its exit, so a pause never meets half-changed metadata or a held lock.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/compiler.h"

namespace g1gc {

class NoStop {
 public:
  using Stop = void (*)();

  NoStop() { enter(); }
  ~NoStop() { leave(); }
  NoStop(const NoStop&) = delete;
  NoStop& operator=(const NoStop&) = delete;

  static void enter() {
    ++depth_;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  static void leave() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const uint32_t depth = --depth_;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (depth == 0 && deferred_ != nullptr) [[unlikely]] {
      const Stop stop = deferred_;
      deferred_ = nullptr;
      stop();
    }
  }

  static bool active() { return depth_ != 0; }

  // For the stop signal's handler: has `stop` called when the outermost section ends.
  static void defer(Stop stop) { deferred_ = stop; }

 private:
  static inline G1GC_THREAD_LOCAL uint32_t depth_ = 0;
  static inline G1GC_THREAD_LOCAL Stop deferred_ = nullptr;
};

}  // namespace g1gc
