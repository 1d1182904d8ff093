// Turning the result of a trace into free slots, ages and tenure. A sweep reads and writes states
// only, never blocks.
//
// It loses nothing, because it frees a block only if the trace could have marked it and did not. A
// young sweep leaves tenured blocks alone, a cycle's leaves the untenured ones and those promoted
// since it began, and no sweep touches a cached slot.
#pragma once

#include <cstddef>

#include "heap/tables.h"

namespace g1gc::heap {

// What happens to an unreachable block.
enum class Fate : bool { kFlag, kReclaim };

// Which blocks a pause's trace could have marked. The others live.
enum class Generation : bool { kYoung, kAll };

struct SweepRules {
  Generation generation = Generation::kYoung;
  Fate fate = Fate::kReclaim;
  unsigned tenuring_threshold = 0;  // A survivor that is this old already is promoted.
};

// In bytes.
struct SweepCounts {
  size_t dead = 0;
  size_t dead_eden = 0;  // The part of it that no earlier collection had met.
  size_t surviving_eden = 0;
  size_t surviving = 0;  // Marked, and still young.
  size_t promoted = 0;

  SweepCounts& operator+=(const SweepCounts& other);
};

// In a pause. Different spans may be swept in parallel; each must then be reconsidered.
SweepCounts sweep_span(Span& span, const SweepRules& rules);

// Promotes every block of the span without a trace.
SweepCounts promote_span(Span& span);

// Makes its blocks new again, flagged ones aside, and returns their bytes. Only while no young
// collection will run before the next promotion.
size_t rejuvenate_span(Span& span);

// The bytes that sweep_span would find dead.
size_t count_unmarked(const Span& span, Generation generation);

// Enters counts of this kind of span in the ledger.
void account_sweep(const SweepCounts& counts, Fate fate, bool humongous);

// A concurrent cycle keeps its marks in a second table, laid out like the states.
inline constexpr uintptr_t kCycleMarkOffset = address_map::kCycleStates - address_map::kStates;

// Either keeps a block. They differ because a snapshot has yet to trace the block that a reused
// slot held when it was taken.
namespace cycle_mark {
inline constexpr uint8_t kTraced = 1;
inline constexpr uint8_t kSpared = 2;
}  // namespace cycle_mark

inline uint8_t* cycle_mark_of(const State* state) {
  return pointer_to<uint8_t>(address_of(state) + kCycleMarkOffset);
}

// For a span that is in the cycle, while the program runs: the bytes of tenured blocks that the
// cycle did not mark. The second also gives them their fate.
size_t count_condemned(const Span& span);
size_t sweep_condemned(Span& span, Fate fate);

}  // namespace g1gc::heap
