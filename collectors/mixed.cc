#include "collectors/mixed.h"

#include "heap/old_regions.h"

namespace g1gc::collectors {

void MixedCollections::rank(size_t reused_soon_bytes) {
  ranked_.clear();
  chosen_ = opened_ = 0;
  size_t hole_bytes = 0;
  for (size_t index = 0; index < heap::region_count(); ++index) {
    const heap::RegionHoles holes = heap::measure_holes(index);
    if (holes.free_bytes == 0) continue;
    const policy::OldRegion region{index, holes.free_bytes, holes.live_bytes};
    if (region.is_dense()) {
      heap::pass_over_holes(index);
    } else if (ranked_.push_back(region)) {
      hole_bytes += holes.free_bytes;
    } else {
      heap::offer_holes(index);
    }
  }
  policy::rank_regions(ranked_);
  returns_pages_ = hole_bytes > reused_soon_bytes;
}

std::span<const policy::OldRegion> MixedCollections::choose(double budget_ns) {
  const std::span<const policy::OldRegion> waiting = std::span(ranked_).subspan(chosen_);
  const size_t count = policy::collection_set_size(waiting, budget_ns);
  chosen_ += count;
  return waiting.first(count);
}

bool MixedCollections::open_next() {
  if (opened_ == chosen_) return false;
  const size_t region = ranked_[opened_++].index;
  if (returns_pages_) heap::return_empty_pages(region);
  heap::offer_holes(region);
  return true;
}

}  // namespace g1gc::collectors
