// G1GC_PERIOD_S. Allocating threads look at it, so an idle program is never woken for a collection.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "base/clock.h"
#include "base/options.h"

namespace g1gc::collectors::timer {

inline constinit std::atomic<int64_t> due_ns{INT64_MAX};

inline bool is_due() { return now_ns(CLOCK_MONOTONIC_COARSE) >= due_ns; }
inline void cancel() { due_ns = INT64_MAX; }

inline void restart() {
  if (options().period_s == 0) return;
  const double period_ns = std::min(options().period_s * kNsPerSecond, 1e18);
  due_ns = now_ns(CLOCK_MONOTONIC_COARSE) + static_cast<int64_t>(period_ns);
}

}  // namespace g1gc::collectors::timer
