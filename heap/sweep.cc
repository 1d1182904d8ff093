#include "heap/sweep.h"

#include <algorithm>

#include "heap/blocks.h"
#include "heap/ledger.h"
#include "heap/span_pool.h"

namespace g1gc::heap {
namespace {

using state::kAgeMask;
using state::kAnnotated;
using state::kFlagged;
using state::kLive;
using state::kMarked;
using state::kTenured;

StateGroup live_lanes(StateGroup group) { return matching(group, kLive, kLive); }
StateGroup tenured_lanes(StateGroup group) { return matching(group, kTenured, kTenured); }

StateGroup unmarked_lanes(StateGroup group, Generation generation) {
  const StateGroup unmarked = matching(group, kLive | kMarked, kLive);
  return generation == Generation::kAll ? unmarked : unmarked & ~tenured_lanes(group);
}

StateGroup condemned_lanes(const State* states) {
  return tenured_lanes(load_group(states)) &
         matching(load_group(cycle_mark_of(states)), UINT8_MAX, 0);
}

void report_reclaimed(const Span& span, size_t base, StateGroup group, StateGroup dead) {
  for_each_bit(lane_bits(dead & matching(group, kAnnotated, kAnnotated)),
               [&](size_t lane) { report_death(span.block(base + lane), Death::kReclaimed); });
}

// Promoted blocks count as marked for a running cycle, which rescans their cards instead.
void spare_from_cycle(const State* states, StateGroup promoted) {
  uint8_t* marks = cycle_mark_of(states);
  for_each_bit(lane_bits(promoted),
               [&](size_t lane) { state::store(marks + lane, cycle_mark::kSpared); });
}

// `visit` maps each group of states to its new value. The span's flags follow.
template <class Visit>
void rewrite_states(Span& span, Visit visit) {
  State* const states = span.states();
  const bool in_cycle = span.has(unit_flag::kInCycle);
  StateGroup any_tenured{};
  StateGroup any_young{};
  for (size_t base = 0, blocks = span.blocks; base < blocks; base += kGroupStates) {
    const StateGroup before = load_group(states + base);
    const StateGroup after = visit(base, before);
    store_group(states + base, after);
    const StateGroup tenured = tenured_lanes(after);
    any_tenured |= tenured;
    any_young |= (live_lanes(after) & ~tenured) | matching(after, UINT8_MAX, state::kCached);
    if (in_cycle) spare_from_cycle(states + base, tenured & ~tenured_lanes(before));
  }
  const bool is_open = span.place == Span::Place::kOwned || span.is_unwatchable;
  const UnitFlags flags = (lane_bits(any_tenured) != 0 ? unit_flag::kTenured : 0) |
                          (lane_bits(any_young) != 0 || is_open ? unit_flag::kYoung : 0) |
                          (is_open ? unit_flag::kAllocating : 0);
  constexpr UnitFlags kDecided = unit_flag::kTenured | unit_flag::kYoung | unit_flag::kAllocating;
  span.change_flags(flags, kDecided & ~flags);
  span.age = static_cast<uint8_t>(std::min<unsigned>(span.age + 1, state::kTenuredAge));
}

}  // namespace

SweepCounts& SweepCounts::operator+=(const SweepCounts& other) {
  dead += other.dead;
  dead_eden += other.dead_eden;
  surviving_eden += other.surviving_eden;
  surviving += other.surviving;
  promoted += other.promoted;
  return *this;
}

SweepCounts sweep_span(Span& span, const SweepRules& rules) {
  const unsigned threshold = span.unit().is_humongous() ? 0 : rules.tenuring_threshold;
  const StateGroup promotion_age =
      repeated(static_cast<State>(std::min(threshold, state::kTenuredAge - 1) * state::kAgeStep));
  const bool reclaims = rules.fate == Fate::kReclaim;
  const Generation generation = rules.generation;
  LaneCount dead_count;
  LaneCount dead_eden_count;
  LaneCount surviving_eden_count;
  LaneCount surviving_count;
  LaneCount promoted_count;

  rewrite_states(span, [&](size_t base, StateGroup group) {
    const StateGroup dead = unmarked_lanes(group, generation);
    const StateGroup eden = matching(group, kAgeMask, 0);
    dead_count.add(dead);
    dead_eden_count.add(dead & eden);
    if (reclaims) report_reclaimed(span, base, group, dead);
    // Flagged blocks are tenured, so that young pauses do not meet them again.
    const StateGroup swept =
        select(dead, reclaims ? repeated(state::kReclaimed) : group | kTenured | kFlagged, group);
    const StateGroup marked = matching(group, kLive | kMarked, kLive | kMarked);
    if (lane_bits(marked) == 0) return swept;

    const StateGroup ripe = reinterpret_cast<StateGroup>((group & kAgeMask) >= promotion_age);
    surviving_eden_count.add(marked & eden);
    surviving_count.add(marked & ~ripe);
    promoted_count.add(marked & ripe & ~tenured_lanes(group));
    const StateGroup plain = group & static_cast<State>(~(kMarked | kFlagged));
    return select(marked, select(ripe, plain | kTenured, plain + state::kAgeStep), swept);
  });

  if (reclaims && dead_count.total() != 0) {
    span.stale = true;
    span.free_blocks += static_cast<int32_t>(dead_count.total());
  }
  const size_t bytes = span.block_bytes();
  return {dead_count.total() * bytes, dead_eden_count.total() * bytes,
          surviving_eden_count.total() * bytes, surviving_count.total() * bytes,
          promoted_count.total() * bytes};
}

SweepCounts promote_span(Span& span) {
  LaneCount eden_count;
  LaneCount promoted_count;
  rewrite_states(span, [&](size_t /*base*/, StateGroup group) {
    eden_count.add(matching(group, kTenured, state::kEden));
    promoted_count.add(live_lanes(group) & ~tenured_lanes(group));
    return group | (live_lanes(group) & kTenured);
  });
  return {.surviving_eden = eden_count.total() * span.block_bytes(),
          .promoted = promoted_count.total() * span.block_bytes()};
}

size_t rejuvenate_span(Span& span) {
  LaneCount count;
  rewrite_states(span, [&](size_t /*base*/, StateGroup group) {
    const StateGroup plain = matching(group, kLive | kFlagged, kLive);
    count.add(plain & ~matching(group, kAgeMask, 0));
    return group & ~(plain & kAgeMask);
  });
  span.age = 0;
  return count.total() * span.block_bytes();
}

size_t count_unmarked(const Span& span, Generation generation) {
  LaneCount count;
  for (size_t base = 0; base < span.blocks; base += kGroupStates) {
    count.add(unmarked_lanes(load_group(span.states() + base), generation));
  }
  return count.total() * span.block_bytes();
}

void account_sweep(const SweepCounts& counts, Fate fate, bool humongous) {
  const auto enter = [&](ByteCount& eden, ByteCount& aged) {
    eden.subtract(counts.dead_eden + counts.surviving_eden);
    aged.add(counts.dead_eden + counts.surviving_eden);
    if (fate == Fate::kReclaim) aged.subtract(counts.dead);
  };
  enter(ledger.eden, ledger.aged);
  if (humongous) enter(ledger.humongous_eden, ledger.humongous_aged);
}

size_t count_condemned(const Span& span) {
  LaneCount count;
  for (size_t base = 0; base < span.blocks; base += kGroupStates) {
    count.add(condemned_lanes(span.states() + base));
  }
  return count.total() * span.block_bytes();
}

size_t sweep_condemned(Span& span, Fate fate) {
  State* const states = span.states();
  LaneCount dead_count;
  // The program may be freeing the neighbours, so only the bytes that change are stored.
  for (size_t base = 0, blocks = span.blocks; base < blocks; base += kGroupStates) {
    const StateGroup group = load_group(states + base);
    const StateGroup dead = condemned_lanes(states + base) & tenured_lanes(group);
    const StateGroup flagged = matching(group, kLive | kFlagged, kLive | kFlagged);
    dead_count.add(dead);
    const StateGroup toggled = fate == Fate::kFlag ? dead ^ flagged : flagged & ~dead;
    for_each_bit(lane_bits(toggled), [&](size_t lane) {
      state::replace(states + base + lane, group[lane], group[lane] ^ kFlagged);
    });
    if (fate == Fate::kFlag) continue;
    report_reclaimed(span, base, group, dead);
    if (lane_bits(dead) == 0xffff) {
      store_group(states + base, repeated(state::kReclaimed));
    } else {
      for_each_bit(lane_bits(dead),
                   [&](size_t lane) { state::store(states + base + lane, state::kReclaimed); });
    }
  }
  const size_t dead_bytes = dead_count.total() * span.block_bytes();
  if (fate == Fate::kReclaim && dead_bytes != 0) {
    span.stale = true;
    span.free_blocks += static_cast<int32_t>(dead_count.total());
    account_sweep({.dead = dead_bytes}, fate, span.unit().is_humongous());
  }
  return dead_bytes;
}

}  // namespace g1gc::heap
