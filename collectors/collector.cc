#include "collectors/collector.h"

#include <algorithm>

#include "base/machine.h"
#include "collectors/timer.h"
#include "collectors/weak.h"
#include "heap/cards.h"
#include "heap/huge_pages.h"
#include "heap/span_pool.h"
#include "scanner/fault_guard.h"
#include "scanner/roots/orphaned_loans.h"

namespace g1gc::collectors {
namespace {

using policy::Action;
using telemetry::Cause;
using telemetry::CyclePhase;

constexpr int64_t kThrottleNs = kNsPerMs;
constexpr int64_t kLongestProbeNs = 3 * kNsPerMs;

// Workers beyond these find too little to do in pauses of a few milliseconds.
constexpr size_t kMostDefaultWorkers = 8;

heap::Barrier* open_barrier() {
  if (options().mode == Mode::kAudit || options().barrier == BarrierKind::kNone) return nullptr;
  if (options().barrier != BarrierKind::kMprotect) return heap::open_uffd_barrier();
  return scanner::install_fault_handlers() ? heap::open_mprotect_barrier() : nullptr;
}

size_t wanted_workers() {
  if (options().collector == CollectorKind::kSerial) return 1;
  if (options().threads != 0) return options().threads;
  return std::min(machine::usable_cpus(), kMostDefaultWorkers);
}

void set_active_barrier(heap::Barrier* barrier) {
  const Locked locked(heap::heap_lock);
  heap::active_barrier = barrier;
}

}  // namespace

void Collector::open() {
  cycle_.abort();  // One that a fork left behind.
  cycle_.take_outcome();
  workshop_.gang.start(wanted_workers());
  heap::Barrier* barrier = workshop_.barrier = open_barrier();
  set_active_barrier(barrier);
  const bool is_first = marking_ == MarkingKind::kAuto;
  marking_ = barrier == nullptr || options().marking == MarkingKind::kSnapshot
                 ? MarkingKind::kSnapshot
                 : MarkingKind::kCards;
  const BarrierKind kind = barrier != nullptr ? barrier->kind() : BarrierKind::kNone;
  const policy::Abilities abilities{
      .young = barrier != nullptr,
      .concurrent =
          options().collector == CollectorKind::kG1 || options().collector == CollectorKind::kCms,
      .marks_by_cards = marking_ == MarkingKind::kCards,
      .ns_per_written_card = kind == BarrierKind::kMprotect ? 4'000.0 : 800.0};
  if (is_first || abilities.young != policy_.abilities().young) policy_ = {options(), abilities};
  if (options().stress_bytes != 0) workshop_.grace.end();
  last_whole_heap_end_ns_ = now_ns();
  telemetry::publish(telemetry::Configuration{kind, marking_, workshop_.gang.size()});
  follow_limits();
  follow_policy();
}

void Collector::close() {
  Compaction::unshare(false);
  cycle_.abort();
  if (cycle_.is_running()) conclude_cycle();
  workshop_.gang.stop();
  lose_threads();
}

void Collector::lose_threads() {
  workshop_.gang.forget();
  cycle_.forget_snapshot();
  weak::open_gate(false);
  if (workshop_.barrier != nullptr) workshop_.barrier->close();
  workshop_.barrier = nullptr;
  set_active_barrier(nullptr);
  generations_.distrust_tracked_roots();
}

policy::Situation Collector::situation() const {
  const size_t eden = heap::ledger.eden.get();
  return {eden, eden + heap::ledger.aged.get(), cycle_.is_running()};
}

// Neither the policy nor a cycle needs the barrier.
bool Collector::is_resting() const {
  return !policy_.needs_barrier(false) && !cycle_.is_running() && options().stress_bytes == 0;
}

// The program is waiting, so what does not fit in a part of the goal is left for the background.
void Collector::review_loans() const {
  const auto budget_ns = static_cast<int64_t>(policy_.young().goal_ns() / 10);
  scanner::orphaned_loans::review_until(now_ns() + budget_ns);
}

// False if `action` has to wait for more of the heap to be armed.
bool Collector::prepare_barrier(Action action, const policy::Situation& now) {
  heap::Barrier* barrier = workshop_.barrier;
  if (barrier_is_on_ || (action != Action::kProbe && action != Action::kStartCycle) ||
      barrier == nullptr || barrier->kind() != BarrierKind::kUffd) {
    return true;
  }
  const auto slice_ns = static_cast<int64_t>(policy_.young().goal_ns() / 4);
  // After the timer, no allocation may come to take it further.
  while (!arming_.advance(*barrier, now.used_bytes, slice_ns)) {
    if (!now.timer_due) return false;
  }
  return true;
}

void Collector::relieve_pressure(bool timer_due) {
  if (is_stopped_) return follow_policy();
  if (timer_due) timer::restart();
  follow_limits();
  review_loans();
  policy::Situation now = situation();
  now.timer_due = timer_due;
  if (timer_due || now.used_bytes >= retry_at_bytes_) {
    const policy::Decision decision = policy_.decide(now);
    const bool is_ready = prepare_barrier(decision.action, now);
    retry_at_bytes_ = is_ready ? 0 : now.used_bytes + Arming::kStepBytes;
    if (is_ready) act(decision);
  }
  follow_policy();
}

void Collector::stress() {
  if (is_stopped_) return;
  review_loans();
  const policy::Decision decision = policy_.decide_under_stress(situation());
  if (decision.action == Action::kThrottle) {
    while (cycle_.is_running()) throttle(kThrottleNs);
  } else {
    act(decision);
  }
  follow_policy();
}

void Collector::collect_all(Cause cause, bool only_flags) {
  if (is_stopped_) return;
  if (!only_flags) workshop_.grace.end();
  scanner::orphaned_loans::review_now();
  pause_for_full(cause, only_flags);
  follow_policy();
}

void Collector::act(policy::Decision decision) {
  switch (decision.action) {
    case Action::kNone:
      return;
    case Action::kYoung:
      if (cycle_.phase() == Cycle::Phase::kAwaitingRemark) return pause_for_remark();
      return pause_for_young(decision.cause);
    case Action::kProbe:
    case Action::kPromote:
      return pause_to_promote(decision.cause, decision.action == Action::kProbe);
    case Action::kStartCycle:
      return pause_to_start_cycle(decision.cause);
    case Action::kThrottle:
      throttle(std::min(kThrottleNs, static_cast<int64_t>(policy_.young().goal_ns())));
      if (cycle_.is_running()) policy_.record_throttle(situation());
      return;
    case Action::kFull:
      return pause_for_full(decision.cause, false);
  }
}

void Collector::throttle(int64_t duration_ns) {
  const int64_t start_ns = now_ns();
  const auto is_over = [&] { return now_ns() - start_ns >= duration_ns; };
  while (cycle_.is_running() && !is_over()) {
    Futex never{0};
    if (!advance_cycle(is_over, true)) futex_wait(never, 0, duration_ns / 2);
  }
  running_cycle_.held_up_ns += now_ns() - start_ns;
}

bool Collector::advance_cycle(Interrupt interrupt, bool is_hurried) {
  const Cycle::Phase before = cycle_.phase();
  if (before == Cycle::Phase::kFinished) {
    conclude_cycle();
  } else if (before == Cycle::Phase::kAwaitingRemark) {
    pause_for_remark();
  } else if (!cycle_.advance(interrupt, is_hurried)) {
    return false;
  }
  if (before == Cycle::Phase::kMarking && cycle_.phase() == Cycle::Phase::kCounting) {
    publish_cycle(CyclePhase::kMarked);
  }
  return true;
}

void Collector::conclude_cycle() {
  const Cycle::Outcome outcome = cycle_.take_outcome();
  const size_t reclaimed = outcome.fate == heap::Fate::kReclaim ? outcome.dead_bytes : 0;
  publish_cycle(outcome.is_complete ? CyclePhase::kSwept : CyclePhase::kAborted, reclaimed);
  if (marking_ == MarkingKind::kSnapshot) {
    heap::note_split(heap::extent());
    if (!barrier_is_on_) heap::start_mending();
  }
  if (!outcome.is_complete) return;
  const size_t live = minus_or_zero(running_cycle_.tenured_bytes, reclaimed);
  const policy::Situation now = situation();
  const size_t old = now.used_bytes - (barrier_is_on_ ? now.eden_bytes : 0);
  record_whole_heap({.live_bytes = live,
                     .dead_bytes = outcome.newly_dead_bytes,
                     .grown_bytes = minus_or_zero(old, live),
                     .marking_ns = outcome.marking_ns,
                     .held_up_ns = running_cycle_.held_up_ns,
                     .is_concurrent = true});
  mixed_.rank(policy_.expected_reuse_bytes(situation()));
  if (options().collector == CollectorKind::kG1 && !compaction_.has_work()) {
    compaction_.survey(policy_.expected_reuse_bytes(situation()));
  }
}

void Collector::publish_cycle(CyclePhase phase, size_t reclaimed_bytes) const {
  telemetry::publish(telemetry::Cycle{running_cycle_.id, phase, running_cycle_.start_ns, now_ns(),
                                      workshop_.occupancy(), reclaimed_bytes,
                                      workshop_.grace.flagged_bytes()});
}

void Collector::record_whole_heap(policy::WholeHeapResult result) {
  const int64_t now = now_ns();
  result.interval_ns = now - std::exchange(last_whole_heap_end_ns_, now);
  policy_.record_whole_heap(result, situation());
  timer::restart();
}

Collector::Rest Collector::work_in_background(Interrupt interrupt) {
  heap::release_empty_merges();
  if (compaction_.prepare_next()) return Rest::kNone;
  const auto must_compact = [&] {
    return !is_stopped_ && compaction_.wants_pause(last_pause_end_ns_);
  };
  if (must_compact()) pause_to_compact();
  if (cycle_.is_running()) {
    const bool advanced = advance_cycle([&] { return interrupt() || must_compact(); }, false);
    follow_policy();
    return advanced ? Rest::kNone : Rest::kBrief;
  }
  if (policy_.is_probing() && barrier_is_on_ && retry_at_bytes_ == 0 &&
      options().stress_bytes == 0) {
    if (now_ns() - last_pause_end_ns_ < kLongestProbeNs) return Rest::kBrief;
    pause_for_young(Cause::kGrowth);
    follow_policy();
  }
  if (!is_stopped_ && scanner::orphaned_loans::continue_review()) return Rest::kNone;
  if (!barrier_is_on_) mixed_.choose_all();
  if (mixed_.open_next() || heap::mend_huge_pages_step()) return Rest::kNone;
  if (compaction_.has_work() && !is_stopped_) return Rest::kBrief;
  const Locked locked(heap::heap_lock);
  return heap::discard_idle_step(kept_idle_bytes_) ? Rest::kNone : Rest::kLong;
}

void Collector::tidy_up() {
  mixed_.choose_all();
  kept_idle_bytes_ = 0;
}

void Collector::allow_snapshots(bool allowed) {
  allows_snapshots_ = allowed;
  if (allowed || !cycle_.has_snapshot()) return;
  cycle_.abort();
  lost_snapshot_ = true;
}

void Collector::stop_for_good() {
  if (std::exchange(is_stopped_, true)) return;
  cycle_.abort();
  follow_policy();
}

void Collector::follow_limits() {
  policy_.old().set_limit(limits_.heap_bytes());
  if (policy_.old().is_near_limit(situation().used_bytes)) workshop_.grace.end();
}

// Brings the triggers, the barrier and the pools in line with the policy.
void Collector::follow_policy() {
  const policy::Situation now = situation();
  if (barrier_is_on_ && (is_stopped_ || is_resting() || workshop_.barrier == nullptr)) {
    if (workshop_.barrier != nullptr) heap::disarm_heap(*workshop_.barrier);
    barrier_is_on_ = false;
  }
  policy::Triggers triggers = is_stopped_ ? policy::Triggers{} : policy_.triggers(now);
  if (retry_at_bytes_ != 0 && !is_stopped_) triggers = {.used_bytes = retry_at_bytes_};
  heap::ledger.eden_trigger_bytes = triggers.eden_bytes;
  heap::ledger.used_trigger_bytes = triggers.used_bytes;
  heap::set_generational(barrier_is_on_);
  const size_t reused_soon = policy_.expected_reuse_bytes(now);
  heap::set_expected_reuse(reused_soon);
  kept_idle_bytes_ = std::max(reused_soon, heap::kAlwaysKeptBytes);
}

}  // namespace g1gc::collectors
