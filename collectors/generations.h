// The collections that take place within one pause: young and full.
//
// A young collection loses nothing because an untenured block is held by a root, by another
// untenured block, or by a tenured one. The last kind of pointer lies on a remembered card (see
// heap/cards.h), and one in a tracked root lies in a piece that is written or remembered likewise.
//
//  1. Harvest the cards that were written since the last pause.
//  2. Trace from the roots and the remembered cards, through untenured blocks only.
//  3. Sweep the young spans: reclaim the unmarked, age the marked, promote the old enough in place.
//
// A full collection traces from all roots through every block, and promotes all that it keeps.
#pragma once

#include <cstddef>

#include "base/range_set.h"
#include "collectors/pause.h"
#include "collectors/policy/young_policy.h"
#include "collectors/range_work.h"
#include "collectors/workshop.h"
#include "heap/sweep.h"
#include "scanner/trace.h"

namespace g1gc::collectors {

class Generations {
 public:
  explicit constexpr Generations(Workshop& workshop) : workshop_(workshop) {}

  struct Plan {
    unsigned tenuring_threshold = 0;
    bool keeps_barrier_on = false;
    bool notes_cards_for_cycle = false;
  };

  // Each returns false, with nothing reclaimed, if memory for its lists has run out.
  bool collect_young(Pause& pause, const Plan& plan, policy::YoungResult& result);
  bool collect_all(Pause& pause, const Plan& plan, bool only_flags, size_t& newly_dead_bytes);

  // Tenures every block without a trace, which leaves nothing to remember.
  void promote_all(Pause& pause, const Plan& plan);

  // Undoes all ageing, when young collections end: free is fastest for blocks of age zero.
  void rejuvenate_all();

  // Writes to tracked roots may have been missed, so the next pause must list and scan them all.
  void distrust_tracked_roots() { trusts_tracked_roots_ = false; }
  bool trusts_tracked_roots() const { return trusts_tracked_roots_; }

 private:
  bool list_roots(const Pause& pause, bool all);
  void trace_young(Pause& pause, bool remembers);
  void keep_remembered_roots();
  heap::Fate judge(heap::Generation generation);
  heap::SweepCounts sweep(const heap::SweepRules& rules, const Plan& plan);
  heap::SweepCounts rewrite_spans(const heap::SweepRules& rules, const Plan& plan,
                                  FunctionRef<heap::SweepCounts(heap::Span&)> rewrite);
  static void settle();
  void forget_remembered();

  Workshop& workshop_;
  scanner::Trace young_trace_{scanner::Target::kYoung};
  scanner::Trace full_trace_{scanner::Target::kAll};
  RangeSet merged_roots_;
  RangeWork roots_;
  RangeWork tracked_roots_;             // Written or remembered.
  PageVector<Range> remembered_roots_;  // Pieces of tracked roots that hold untenured blocks.
  bool trusts_tracked_roots_ = true;
};

}  // namespace g1gc::collectors
