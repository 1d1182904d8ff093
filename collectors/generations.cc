#include "collectors/generations.h"

#include <algorithm>
#include <array>

#include "collectors/verifier.h"
#include "heap/cards.h"
#include "heap/span_pool.h"
#include "scanner/tracer.h"

namespace g1gc::collectors {
namespace {

using heap::Fate;
using heap::Generation;
using heap::Span;
using heap::SweepCounts;
using scanner::Shares;
using scanner::Tracer;
namespace unit_flag = heap::unit_flag;

constexpr heap::UnitFlags spans_of(Generation generation) {
  return generation == Generation::kYoung ? unit_flag::kYoung : unit_flag::kInUse;
}

struct Totals {
  SweepCounts small;
  SweepCounts humongous;

  void add(const Span& span, const SweepCounts& counts) {
    (span.unit().is_humongous() ? humongous : small) += counts;
  }

  // Enters them in the ledger.
  SweepCounts account(Fate fate) const {
    heap::account_sweep(small, fate, false);
    heap::account_sweep(humongous, fate, true);
    return SweepCounts(small) += humongous;
  }
};

}  // namespace

bool Generations::list_roots(const Pause& pause, bool all) {
  roots_.clear();
  tracked_roots_.clear();
  for (const scanner::Root& root : pause.roots()) {
    if (root.tracked && !all) continue;
    if (!(root.tracked ? tracked_roots_ : roots_).add(root.range)) return false;
  }
  if (!roots_.add(pause.held_ranges())) return false;
  if (all) return true;

  if (!remembered_roots_.append(pause.written_roots())) return false;
  std::ranges::sort(remembered_roots_, {}, &Range::begin);
  merged_roots_.clear();
  return std::ranges::all_of(remembered_roots_,
                             [&](Range range) { return merged_roots_.add(range); }) &&
         tracked_roots_.add({merged_roots_.begin(), merged_roots_.end()});
}

void Generations::trace_young(Pause& pause, bool remembers) {
  Shares units(heap::unit_count(), kShareUnits);
  std::atomic<size_t> cards{0};
  young_trace_.run(workshop_.gang, workshop_.gang.size(), [&](Tracer& tracer) {
    while (const Range* piece = roots_.take()) tracer.scan(*piece);
    while (Range* piece = tracked_roots_.take()) {
      if (!tracer.scan(*piece) || !remembers) *piece = {};
    }
    size_t scanned = 0;
    units.take_all([&](size_t first, size_t end) {
      scanned += tracer.scan_cards(heap::card::kRemembered, first, end, remembers);
      // While what the cards led to is still in cache.
      tracer.drain([] { return false; });
    });
    cards += scanned;
  });
  pause.event.dirty_cards = cards;
  pause.event.root_bytes = roots_.bytes() + tracked_roots_.bytes();
}

void Generations::keep_remembered_roots() {
  remembered_roots_.clear();
  trusts_tracked_roots_ = std::ranges::all_of(tracked_roots_.pieces(), [&](Range piece) {
    return piece.empty() || remembered_roots_.push_back(piece);
  });
}

Fate Generations::judge(Generation generation) {
  if (!workshop_.grace.is_on()) return workshop_.grace.fate();
  size_t unreachable = 0;
  heap::for_each_span(spans_of(generation),
                      [&](const Span& span) { unreachable += count_unmarked(span, generation); });
  return workshop_.grace.judge(unreachable, generation);
}

SweepCounts Generations::sweep(const heap::SweepRules& rules, const Plan& plan) {
  return rewrite_spans(rules, plan, [&](Span& span) { return heap::sweep_span(span, rules); });
}

SweepCounts Generations::rewrite_spans(const heap::SweepRules& rules, const Plan& plan,
                                       FunctionRef<SweepCounts(Span&)> rewrite) {
  const bool leaves_young = rules.tenuring_threshold != 0;
  const heap::Card promotion_bits = (leaves_young ? heap::card::kRemembered : 0) |
                                    (plan.notes_cards_for_cycle ? heap::card::kRescan : 0);
  Shares units(heap::unit_count(), kShareUnits / 4);
  std::array<Totals, scanner::kMaxWorkers> totals{};
  workshop_.gang.run(workshop_.gang.size(), [&](size_t worker) {
    units.take_all([&](size_t first, size_t end) {
      heap::for_each_span(spans_of(rules.generation), first, end, [&](Span& span) {
        const SweepCounts counts = rewrite(span);
        totals[worker].add(span, counts);
        const bool promotes =
            counts.promoted != 0 || (rules.fate == Fate::kFlag && counts.dead != 0);
        if (promotes && promotion_bits != 0) heap::mark_cards(span.range(), promotion_bits);
        span.change_flags(unit_flag::kSwept, 0);
      });
    });
  });
  SweepCounts sum;
  for (const Totals& part : std::span(totals).first(workshop_.gang.size())) {
    sum += part.account(rules.fate);
  }
  workshop_.survivor_bytes = sum.surviving;
  workshop_.gang.rest();
  // With nothing young left to point to, the next pause need not scan what this one promoted.
  if (plan.keeps_barrier_on && !leaves_young) {
    heap::arm_spans(*workshop_.barrier, unit_flag::kSwept, promotion_bits);
  }
  settle();
  return sum;
}

void Generations::settle() {
  const Locked locked(heap::heap_lock);
  heap::for_each_span(unit_flag::kSwept, [](Span& span) {
    span.change_flags(0, unit_flag::kSwept);
    heap::settle_swept(span);
  });
}

void Generations::forget_remembered() {
  remembered_roots_.clear();
  trusts_tracked_roots_ = true;
  heap::clear_cards(heap::card::kRemembered);
}

bool Generations::collect_young(Pause& pause, const Plan& plan, policy::YoungResult& result) {
  if (!list_roots(pause, !trusts_tracked_roots_)) return false;
  result.written_cards = heap::harvest_cards(
      *workshop_.barrier,
      heap::card::kRemembered | (plan.notes_cards_for_cycle ? heap::card::kRescan : 0));
  pause.event.cards_ns = pause.lap_ns();

  trace_young(pause, plan.tenuring_threshold != 0);
  keep_remembered_roots();
  pause.event.trace_ns = pause.lap_ns();
  if (options().verify) verifier::check_marks(pause, scanner::Target::kYoung);

  pause.lap_ns();
  const Fate fate = judge(Generation::kYoung);
  const SweepCounts counts = sweep({Generation::kYoung, fate, plan.tenuring_threshold}, plan);
  workshop_.grace.record(counts.dead, Generation::kYoung, fate);
  pause.event.reclaimed_bytes = fate == Fate::kReclaim ? counts.dead : 0;
  pause.event.sweep_ns = pause.lap_ns();
  if (options().verify && plan.keeps_barrier_on) verifier::note_pause_end(pause);

  const size_t marked = counts.surviving + counts.promoted;
  result.eden_bytes = counts.dead_eden + counts.surviving_eden;
  result.surviving_eden_bytes = counts.surviving_eden;
  result.surviving_survivor_bytes = marked - counts.surviving_eden;
  result.survivor_bytes = result.surviving_survivor_bytes + counts.dead - counts.dead_eden;
  result.fixed_ns = pause.event.stop_ns + pause.event.roots_ns + pause.event.cards_ns;
  result.variable_ns = pause.event.trace_ns + pause.event.sweep_ns;
  // Roots take their share of the trace however small eden is.
  const size_t root_bytes = roots_.bytes() / 4;
  const size_t traced_bytes = root_bytes + marked + pause.event.dirty_cards * kPageBytes;
  const auto roots_ns = static_cast<int64_t>(policy::real(pause.event.trace_ns) *
                                             policy::ratio(root_bytes, traced_bytes));
  result.fixed_ns += roots_ns;
  result.variable_ns -= roots_ns;
  return true;
}

bool Generations::collect_all(Pause& pause, const Plan& plan, bool only_flags,
                              size_t& newly_dead_bytes) {
  if (!list_roots(pause, true)) return false;
  full_trace_.run(workshop_.gang, workshop_.gang.size(), [&](Tracer& tracer) {
    for (RangeWork* work : {&roots_, &tracked_roots_}) {
      while (const Range* piece = work->take()) tracer.scan(*piece);
    }
  });
  full_trace_.reset();
  pause.event.root_bytes = roots_.bytes() + tracked_roots_.bytes();
  pause.event.trace_ns = pause.lap_ns();
  if (options().verify) verifier::check_marks(pause, scanner::Target::kAll);

  pause.lap_ns();
  const Fate fate = only_flags ? Fate::kFlag : judge(Generation::kAll);
  const SweepCounts counts = sweep({Generation::kAll, fate, 0}, plan);
  forget_remembered();
  newly_dead_bytes = workshop_.grace.record(counts.dead, Generation::kAll, fate);
  pause.event.reclaimed_bytes = fate == Fate::kReclaim ? counts.dead : 0;
  pause.event.sweep_ns = pause.lap_ns();
  if (options().verify && plan.keeps_barrier_on) verifier::note_pause_end(pause);
  return true;
}

void Generations::promote_all(Pause& pause, const Plan& plan) {
  if (plan.notes_cards_for_cycle) {
    heap::harvest_cards(*workshop_.barrier, heap::card::kRescan);
  } else if (plan.keeps_barrier_on) {
    heap::arm_spans(*workshop_.barrier, 0, 0);
  }
  pause.event.cards_ns = pause.lap_ns();
  rewrite_spans({Generation::kYoung, Fate::kFlag, 0}, plan,
                [](Span& span) { return heap::promote_span(span); });
  forget_remembered();
  pause.event.sweep_ns = pause.lap_ns();
  if (options().verify && plan.keeps_barrier_on) verifier::note_pause_end(pause);
}

void Generations::rejuvenate_all() {
  Shares units(heap::unit_count(), kShareUnits);
  workshop_.gang.run(workshop_.gang.size(), [&](size_t /*worker*/) {
    size_t bytes = 0;
    units.take_all([&](size_t first, size_t end) {
      heap::for_each_span(unit_flag::kInUse, first, end, [&](Span& span) {
        if (!span.unit().is_humongous()) bytes += heap::rejuvenate_span(span);
      });
    });
    heap::ledger.eden.add(bytes);
    heap::ledger.aged.subtract(bytes);
  });
  workshop_.survivor_bytes = 0;
}

}  // namespace g1gc::collectors
