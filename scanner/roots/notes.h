// What the wrappers see the program do to its memory, and the root scan cannot find out cheaply.
// The notes are hulls that only grow, so they err towards scanning more. Any thread may add to
// them, in a signal handler too.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/range.h"

namespace g1gc::scanner::notes {

class Hull {
 public:
  void add(Range range) {
    if (range.empty()) return;
    for (uintptr_t old = begin_;
         range.begin < old && !begin_.compare_exchange_weak(old, range.begin);) {
    }
    for (uintptr_t old = end_; range.end > old && !end_.compare_exchange_weak(old, range.end);) {
    }
  }

  Range get() const { return {begin_, end_}; }

  // Only with the world stopped.
  Range take() { return {begin_.exchange(UINTPTR_MAX), end_.exchange(0)}; }

 private:
  std::atomic<uintptr_t> begin_{UINTPTR_MAX};
  std::atomic<uintptr_t> end_{0};
};

// Outside the heap: memory that a fork leaves out or wipes.
inline constinit Hull not_inherited;

// Pages of the heap that were replaced, perhaps by shared ones.
inline constinit Hull shared_heap;

// Pages of the heap that were made unreadable.
inline constinit Hull unreadable_heap;

}  // namespace g1gc::scanner::notes
