#include "heap/heap.h"

#include <algorithm>

#include "heap/address_space.h"
#include "heap/ledger.h"
#include "heap/merge.h"
#include "heap/tables.h"
#include "heap/thread_cache.h"
#include "heap/unit_pool.h"

namespace g1gc::heap {

Range extent() {
  const size_t bytes = heap_bytes();
  return {bounds.begin, bounds.begin + bytes};
}

size_t region_count() { return heap_bytes() / kRegionBytes; }

RegionSummary summarize_region(size_t index) {
  RegionSummary summary;
  UnitFlags seen = 0;
  size_t humongous_bytes = 0;
  for (size_t unit = index * kRegionUnits; unit < (index + 1) * kRegionUnits; ++unit) {
    if ((flags_at(unit) & unit_flag::kInUse) == 0) continue;
    const Span& span = span_of(unit_at(unit));
    const size_t blocks = std::max<size_t>(span.blocks, 1);
    const size_t used = kUnitBytes * minus_or_zero(blocks, span.free_count()) / blocks;
    summary.used_bytes += static_cast<uint32_t>(used);
    summary.age = std::max(summary.age, span.age);
    humongous_bytes += unit_at(unit).is_humongous() ? used : 0;
    seen |= flags_at(unit);
  }
  if (seen == 0) {
    summary.role = RegionRole::kFree;
  } else if (2 * humongous_bytes > summary.used_bytes) {
    summary.role = RegionRole::kHumongous;
  } else if ((seen & unit_flag::kAllocating) != 0 || summary.age == 0) {
    summary.role = RegionRole::kEden;
  } else {
    summary.role = (seen & unit_flag::kYoung) != 0 ? RegionRole::kSurvivor : RegionRole::kOld;
  }
  return summary;
}

Usage usage() {
  return {.used_bytes = ledger.used_bytes(),
          .committed_bytes = resident_bytes() - merge_saved_bytes(),
          .peak_committed_bytes = peak_resident_bytes(),
          .metadata_bytes = table_bytes(),
          .allocated_bytes = ThreadCache::requested_bytes(),
          .invalid_frees = ledger.invalid_frees,
          .hidden_pointer_frees = ledger.hidden_pointer_frees};
}

}  // namespace g1gc::heap
