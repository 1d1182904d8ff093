#include "collectors/arming.h"

#include <algorithm>

#include "base/clock.h"
#include "heap/cards.h"

namespace g1gc::collectors {

bool Arming::advance(heap::Barrier& barrier, size_t used_bytes, int64_t slice_ns) {
  constexpr size_t kUnitsAtOnce = 16 * kMiB / heap::kUnitBytes;
  const size_t steps = next_unit_ == 0 ? 1 : minus_or_zero(used_bytes, used_bytes_) / kStepBytes;
  const int64_t deadline_ns = now_ns() + slice_ns * static_cast<int64_t>(steps);
  used_bytes_ = used_bytes;
  for (const size_t end = heap::unit_count(); next_unit_ < end;) {
    heap::arm_ahead(barrier, next_unit_, std::min(next_unit_ + kUnitsAtOnce, end));
    next_unit_ += kUnitsAtOnce;
    if (next_unit_ < end && now_ns() >= deadline_ns) return false;
  }
  next_unit_ = 0;
  return true;
}

}  // namespace g1gc::collectors
