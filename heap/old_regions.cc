#include "heap/old_regions.h"

#include <algorithm>

#include "heap/huge_pages.h"
#include "heap/span_pool.h"

namespace g1gc::heap {
namespace {

template <class Visit>
void for_each_withheld(size_t region, Visit visit) {
  for (size_t unit = region * kRegionUnits; unit < (region + 1) * kRegionUnits; ++unit) {
    if (span_at(unit).place != Span::Place::kWithheld) continue;
    const Locked locked(heap_lock);
    if (span_at(unit).place == Span::Place::kWithheld) visit(span_at(unit));
  }
}

bool is_vacant(State state) { return !state::is_live(state) && state != state::kCached; }

// No thread owns a withheld span, so under the heap lock a vacant slot stays so.
void return_empty_pages(Span& span) {
  const State* const states = span.states();
  const State* const end = states + span.blocks;
  for (const State* run = std::find_if(states, end, is_vacant); run != end;) {
    const State* const run_end = std::find_if_not(run, end, is_vacant);
    const uintptr_t limit = run_end == end ? span.range().end : span.block(run_end - states).begin;
    const Range pages = Range{span.block(run - states).begin, limit}.pages_within();
    if (!pages.empty()) {
      keep_small_pages(pages);
      discard_pages(pages);
    }
    run = std::find_if(run_end, end, is_vacant);
  }
}

}  // namespace

RegionHoles measure_holes(size_t region) {
  RegionHoles holes;
  for_each_withheld(region, [&](const Span& span) {
    holes.free_bytes += span.free_count() * span.block_bytes();
    holes.live_bytes += (span.blocks - span.free_count()) * span.block_bytes();
  });
  return holes;
}

void return_empty_pages(size_t region) {
  for_each_withheld(region, [](Span& span) { return_empty_pages(span); });
}

void offer_holes(size_t region) {
  for_each_withheld(region, [](Span& span) { offer(span); });
}

void pass_over_holes(size_t region) {
  for_each_withheld(region, [](Span& span) { pass_over(span); });
}

}  // namespace g1gc::heap
