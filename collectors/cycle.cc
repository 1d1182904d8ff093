#include "collectors/cycle.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "base/own_memory.h"
#include "collectors/verifier.h"
#include "collectors/weak.h"
#include "heap/address_space.h"
#include "heap/cards.h"
#include "heap/span_pool.h"
#include "scanner/tracer.h"

namespace g1gc::collectors {
namespace {

using heap::Span;
using scanner::Shares;
using scanner::Tracer;
using Interrupt = scanner::Trace::Interrupt;
namespace unit_flag = heap::unit_flag;

// The program keeps most of the CPUs, unless it is waiting.
size_t concurrent_workers(const scanner::Gang& gang, bool is_hurried) {
  return is_hurried ? gang.size() : std::max<size_t>(gang.size() / 4, 1);
}

}  // namespace

bool Cycle::enlist_spans(bool shares_marks) {
  const Range table = Range::of(pointer_to(address_map::kCycleStates), heap::state_table_bytes());
  if (!own_memory::map_at(
          table, shares_marks ? own_memory::Sharing::kShared : own_memory::Sharing::kPrivate)) {
    return false;
  }
  mark_table_bytes_ = table.bytes();
  const Locked locked(heap::heap_lock);
  heap::set_marker_running(true);
  heap::for_each_span(unit_flag::kTenured,
                      [](Span& span) { span.change_flags(unit_flag::kInCycle, 0); });
  return true;
}

bool Cycle::start(Pause& pause, MarkingKind marking, bool withholds_holes) {
  marking_ = marking;
  withholds_holes_ = withholds_holes;
  const bool on_snapshot = marking == MarkingKind::kSnapshot;
  pause_roots_.clear();
  later_roots_.clear();
  const bool listed = std::ranges::all_of(pause.roots(), [&](const scanner::Root& root) {
    const bool can_wait = on_snapshot ? root.inherited : root.tracked;
    return (can_wait ? later_roots_ : pause_roots_).add(root.range);
  });
  if (!listed || !pause_roots_.add(pause.held_ranges()) || !enlist_spans(on_snapshot)) return false;

  phase_ = Phase::kMarking;
  outcome_ = {};
  card_pass_.restart(on_snapshot ? 0 : heap::unit_count());
  start_ns_ = now_ns();
  scan_pause_roots();
  if (!on_snapshot) {
    // Only now, since a fault on a huge page is too slow for a pause.
    sys::call(SYS_madvise, address_map::kCycleStates, mark_table_bytes_, MADV_HUGEPAGE);
    return true;
  }

  if (options().verify) verifier::note_snapshot(pause);
  weak::close_gate();
  const bool is_taken = snapshot_.take([&] { mark_in_snapshot(); });
  trace_.reset();
  if (!is_taken) {
    abort();
    take_outcome();
  }
  return is_taken;
}

// Queues what they hold, and leaves the draining for later.
void Cycle::scan_pause_roots() {
  Shares units(heap::unit_count(), kShareUnits);
  trace_.run(
      workshop_.gang, workshop_.gang.size(),
      [&](Tracer& tracer) {
        while (const Range* piece = pause_roots_.take()) tracer.scan(*piece);
        if (workshop_.survivor_bytes == 0) return;
        units.take_all([&](size_t first, size_t end) {
          heap::for_each_span(unit_flag::kYoung, first, end,
                              [&](const Span& span) { tracer.scan_young_blocks(span); });
        });
      },
      [] { return true; });
}

// One round over the roots that can wait, the noted cards and the queue.
bool Cycle::mark(Interrupt interrupt, size_t workers) {
  std::atomic<bool> is_complete{true};
  const auto seed = [&](Tracer& tracer) {
    // Cards come last, since the program may write them again before the queue is drained.
    const auto goes_on = [&] { return tracer.drain(interrupt) && !interrupt(); };
    const auto rescan = [&](size_t first, size_t end) {
      tracer.scan_cards(heap::card::kRescan, first, end, false);
    };
    while (goes_on()) {
      if (const Range* piece = later_roots_.take()) {
        tracer.scan(*piece);
      } else if (!card_pass_.take_one(rescan)) {
        return;
      }
    }
    is_complete = false;
  };
  const bool is_drained = trace_.run(workshop_.gang, workers, seed, interrupt);
  if (later_roots_.is_done()) later_roots_.clear();
  return is_drained && is_complete;
}

void Cycle::mark_in_snapshot() {
  scanner::Gang& gang = workshop_.gang;
  const size_t workers = gang.size();
  gang.forget();
  gang.start(std::max<size_t>(workers / 4, 1));
  if (mark([&] { return snapshot_.is_hurried(); }, gang.size())) return;
  gang.start(workers);
  mark([] { return false; }, gang.size());
}

void Cycle::note_written_roots(const Pause& pause) {
  if (!later_roots_.add(pause.written_roots())) abort();
}

void Cycle::remark(Pause& pause, int64_t deadline_ns) {
  pause_roots_.clear();
  unreadable_.clear();
  const bool listed = std::ranges::all_of(pause.roots(), [&](const scanner::Root& root) {
    return root.tracked || pause_roots_.add(root.range);
  });
  if (!listed || !pause_roots_.add(pause.held_ranges()) || !trace_.take_unreadable(unreadable_) ||
      !pause_roots_.add(unreadable_)) {
    return abort();
  }
  const auto is_late = [&] { return now_ns() > deadline_ns; };
  scan_pause_roots();
  card_pass_.restart(heap::unit_count());
  if (!mark(is_late, workshop_.gang.size())) {
    phase_ = Phase::kMarking;
    return;
  }
  if (options().verify) verifier::check_marks(pause, scanner::Target::kCycle);
  weak::close_gate();
  end_marking();
}

bool Cycle::await_snapshot(bool is_hurried) {
  if (!snapshot_.exists()) {
    abort();
    return true;
  }
  if (is_hurried) snapshot_.hurry();
  const Snapshot::Status status = snapshot_.poll();
  if (status == Snapshot::Status::kFailed) abort();
  if (status == Snapshot::Status::kSucceeded) {
    if (options().verify) verifier::check_snapshot_marks();
    end_marking();
  }
  return status != Snapshot::Status::kRunning;
}

void Cycle::end_marking() {
  outcome_.marking_ns = now_ns() - start_ns_;
  trace_.reset();
  {
    const Locked locked(heap::heap_lock);
    heap::set_marker_running(false);
  }
  phase_ = Phase::kCounting;
  next_region_ = 0;
}

void Cycle::count(Interrupt interrupt) {
  size_t& dead_bytes = outcome_.dead_bytes;
  for (; workshop_.grace.is_on() && next_region_ < heap::region_count(); ++next_region_) {
    if (interrupt()) return;
    heap::for_each_span_of_region(unit_flag::kInCycle, next_region_, [&](const Span& span) {
      dead_bytes += heap::count_condemned(span);
    });
  }
  // Weak targets were roots if it began in the grace, so none is condemned unless it may be
  // cleared.
  outcome_.fate = workshop_.grace.judge(std::exchange(dead_bytes, 0), heap::Generation::kAll);
  weak::open_gate(outcome_.fate == heap::Fate::kReclaim);
  phase_ = Phase::kSweeping;
  next_region_ = 0;
}

// Also takes apart the spans that emptied while the marker might have read them.
void Cycle::release_region(size_t region, bool withholds_holes) {
  const Locked locked(heap::heap_lock);
  heap::for_each_span_of_region(unit_flag::kInUse, region, [&](Span& span) {
    const bool is_old = span.has(unit_flag::kInCycle) && !span.has(unit_flag::kYoung);
    span.change_flags(0, unit_flag::kInCycle);
    if (is_old && withholds_holes && span.free_count() != 0) heap::withhold(span);
    if (!withholds_holes) heap::offer(span);
    if (span.stale) {
      heap::settle_swept(span);
    } else {
      heap::reconsider(span);
    }
  });
}

void Cycle::sweep(Interrupt interrupt) {
  for (; next_region_ < heap::region_count(); ++next_region_) {
    if (interrupt()) return;
    if (heap::ledger.hidden_pointer_frees != 0 && outcome_.fate == heap::Fate::kReclaim) {
      return abort();
    }
    heap::for_each_span_of_region(unit_flag::kInCycle, next_region_, [&](Span& span) {
      outcome_.dead_bytes += heap::sweep_condemned(span, outcome_.fate);
    });
    release_region(next_region_, withholds_holes_);
  }
  outcome_.is_complete = true;
  outcome_.newly_dead_bytes =
      workshop_.grace.record(outcome_.dead_bytes, heap::Generation::kAll, outcome_.fate);
  finish();
}

bool Cycle::advance(Interrupt interrupt, bool is_hurried) {
  switch (phase_) {
    case Phase::kMarking:
      if (marking_ == MarkingKind::kSnapshot) return await_snapshot(is_hurried);
      if (mark(interrupt, concurrent_workers(workshop_.gang, is_hurried))) {
        phase_ = Phase::kAwaitingRemark;
      }
      return true;
    case Phase::kCounting:
      count(interrupt);
      return true;
    case Phase::kSweeping:
      sweep(interrupt);
      return true;
    default:
      return false;
  }
}

void Cycle::abort() {
  if (phase_ == Phase::kIdle || phase_ == Phase::kFinished) return;
  snapshot_.kill();
  weak::open_gate(false);
  if (phase_ != Phase::kSweeping) outcome_.dead_bytes = 0;
  end_marking();
  for (size_t region = 0; region < heap::region_count(); ++region) release_region(region, false);
  finish();
}

void Cycle::finish() {
  own_memory::unmap(pointer_to(address_map::kCycleStates), mark_table_bytes_);
  phase_ = Phase::kFinished;
}

Cycle::Outcome Cycle::take_outcome() {
  phase_ = Phase::kIdle;
  return outcome_;
}

}  // namespace g1gc::collectors
