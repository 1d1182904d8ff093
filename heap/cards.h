// The card table: which pages of tenured spans may hold pointers that a collection has not seen.
// Only the collector uses it.
//
// After every pause, each word of a tenured block that holds an untenured block lies on a
// remembered card. Each quarter stays remembered until a scan finds no such word on it, and
// promotion remembers the cards of what it promotes.
#pragma once

#include <cstddef>

#include "heap/barrier.h"
#include "heap/tables.h"

namespace g1gc::heap {

namespace card {
inline constexpr size_t kQuarterBytes = kPageBytes / 4;
inline constexpr Card kRemembered = 0x0f;  // For the next young pause: a bit for each quarter.
inline constexpr Card kRescan = 0x10;      // For the running cycle.
}  // namespace card

void mark_cards(Range pages, Card bits);
void clear_cards(Card bits);

// The rest are for pauses.

// Sets `bits` on every card of a tenured span that may have been written since the last pause.
// Spans that are being allocated from count as written, since watching them would cost more.
// Returns how many pages the barrier reported.
size_t harvest_cards(Barrier& barrier, Card bits);

// Starts watching the tenured spans that have all of `flags`. What was written there so far gets
// `bits`, which may be none.
void arm_spans(Barrier& barrier, UnitFlags flags, Card bits);

// Arms the spans in these whole regions, to leave less for the pause that turns the barrier on. For
// the userfaultfd barrier only, while it is off. The world may be running.
void arm_ahead(Barrier& barrier, size_t first_unit, size_t end_unit);

// Stops watching the whole heap. The world may be running.
void disarm_heap(Barrier& barrier);

inline Range card_range(size_t page) {
  const uintptr_t begin = bounds.begin + page * kPageBytes;
  return {begin, begin + kPageBytes};
}

// Visits the page index of each card in [first_unit, end_unit) that has any of `bits`.
template <class Visit>
void for_each_card(Card bits, size_t first_unit, size_t end_unit, Visit visit) {
  static_assert(kUnitPages == kGroupStates);
  for (size_t unit = first_unit; unit < end_unit; ++unit) {
    for_each_bit(lane_bits(~matching(load_group(unit_cards(unit)), bits, 0)),
                 [&](size_t lane) { visit(unit * kUnitPages + lane); });
  }
}

}  // namespace g1gc::heap
