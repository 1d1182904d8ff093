// Garbage first: which old regions the next mixed collection takes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "collectors/policy/estimate.h"
#include "heap/heap.h"

namespace g1gc::policy {

struct OldRegion {
  size_t index = 0;
  size_t reclaimable_bytes = 0;
  size_t live_bytes = 0;  // Among the holes. Young pauses scan these once the holes are in use.

  double cost_ns() const {
    constexpr double kFixedNs = 2'000;
    constexpr double kNsPerLiveByte = 0.05;
    return kFixedNs + kNsPerLiveByte * real(live_bytes);
  }

  double efficiency() const { return real(reclaimable_bytes) / cost_ns(); }
  bool is_dense() const { return reclaimable_bytes < heap::kRegionBytes * 15 / 100; }
};

// Best first.
inline void rank_regions(std::span<OldRegion> regions) {
  std::ranges::sort(regions, std::ranges::greater{}, &OldRegion::efficiency);
}

// How many of the ranked regions fit in `budget_ns`. At least one, so that the work ends.
inline size_t collection_set_size(std::span<const OldRegion> ranked, double budget_ns) {
  size_t count = 0;
  for (const OldRegion& region : ranked) {
    budget_ns -= region.cost_ns();
    if (budget_ns < 0 && count != 0) break;
    ++count;
  }
  return count;
}

}  // namespace g1gc::policy
