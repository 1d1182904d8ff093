#include "heap/cards.h"

#include <cstring>

#include "heap/huge_pages.h"
#include "heap/merge_watch.h"

namespace g1gc::heap {
namespace {

// Visits the maximal runs of units whose flags under `mask` equal `value`.
template <class Visit>
void for_each_run(UnitFlags mask, UnitFlags value, Visit visit, size_t first_unit = 0,
                  size_t end_unit = unit_count()) {
  size_t first = 0;
  unsigned inside = 0;
  for (size_t base = first_unit; base < end_unit; base += kGroupStates) {
    const unsigned bits = lane_bits(matching(load_group(unit_flags() + base), mask, value));
    for_each_bit((bits ^ (bits << 1 | inside)) & 0xffff, [&](size_t lane) {
      if ((bits >> lane & 1) != 0) {
        first = base + lane;
      } else {
        visit(Range{unit_address(first), unit_address(base + lane)});
      }
    });
    inside = bits >> 15;
  }
  if (inside != 0) visit(Range{unit_address(first), unit_address(end_unit)});
}

template <class Report>
void watch(Barrier& barrier, UnitFlags flags, Report on_written) {
  stop_mending();
  const MergeWatch pass(barrier, flags == 0);
  const UnitFlags wanted = flags | unit_flag::kTenured;
  for_each_run(wanted | unit_flag::kAllocating | unit_flag::kUnscanned, wanted, [&](Range run) {
    pass.harvest(run, on_written);
    note_split(run);
  });
}

}  // namespace

void mark_cards(Range pages, Card bits) {
  Card* cards = unit_cards(0);
  const size_t end = (pages.end - bounds.begin) / kPageBytes;
  for (size_t page = (pages.begin - bounds.begin) / kPageBytes; page < end; ++page) {
    cards[page] |= bits;
  }
}

void clear_cards(Card bits) {
  for_each_card(bits, 0, unit_count(), [&](size_t page) { unit_cards(0)[page] &= ~bits; });
}

size_t harvest_cards(Barrier& barrier, Card bits) {
  size_t written_bytes = 0;
  watch(barrier, 0, [&](Range pages) {
    written_bytes += pages.bytes();
    mark_cards(pages, bits);
  });
  constexpr UnitFlags kUnwatched = unit_flag::kTenured | unit_flag::kAllocating;
  for_each_run(kUnwatched | unit_flag::kUnscanned, kUnwatched,
               [&](Range pages) { mark_cards(pages, bits); });
  return written_bytes / kPageBytes;
}

void arm_spans(Barrier& barrier, UnitFlags flags, Card bits) {
  watch(barrier, flags, [&](Range pages) {
    if (bits != 0) mark_cards(pages, bits);
  });
}

void arm_ahead(Barrier& barrier, size_t first_unit, size_t end_unit) {
  stop_mending();
  const auto arm = [&](Range run) {
    barrier.harvest(run, [](Range /*written*/) {});
    note_split(run);
  };
  for_each_run(unit_flag::kInUse | unit_flag::kUnscanned, unit_flag::kInUse, arm, first_unit,
               end_unit);
}

void disarm_heap(Barrier& barrier) {
  MergeWatch::forget();
  barrier.disarm(extent());
  start_mending();
}

}  // namespace g1gc::heap
