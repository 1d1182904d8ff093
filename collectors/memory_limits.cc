#include "collectors/memory_limits.h"

#include <algorithm>

#include "base/clock.h"
#include "base/machine.h"
#include "base/options.h"
#include "heap/ledger.h"
#include "heap/unit_pool.h"

namespace g1gc::collectors {
namespace {

constexpr int64_t kLimitedIntervalNs = 100 * kNsPerMs;
constexpr int64_t kUnlimitedIntervalNs = 5 * kNsPerSecond;

}  // namespace

size_t MemoryLimits::heap_bytes() {
  const int64_t now = now_ns();
  if (now < next_reading_ns_) return heap_bytes_;
  const machine::MemoryLimit group = machine::memory_limit();
  const bool is_limited = group.limit_bytes != 0;
  next_reading_ns_ = now + (is_limited ? kLimitedIntervalNs : kUnlimitedIntervalNs);
  const size_t room = minus_or_zero(group.limit_bytes, group.used_bytes);
  const size_t by_group = heap::resident_bytes() + room;
  heap_bytes_ = options().heap_limit_bytes;
  if (is_limited && (heap_bytes_ == 0 || by_group < heap_bytes_)) heap_bytes_ = by_group;
  is_short_of_memory_ = is_limited && room < heap::ledger.used_bytes() / 4;
  return heap_bytes_;
}

}  // namespace g1gc::collectors
