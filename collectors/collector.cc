#include "collectors/collector.h"

#include <algorithm>

#include "base/machine.h"
#include "collectors/weak.h"
#include "heap/cards.h"
#include "heap/span_pool.h"
#include "scanner/fault_guard.h"

namespace g1gc::collectors {
namespace {

using policy::Action;
using telemetry::Cause;
using telemetry::CyclePhase;
using telemetry::PauseKind;

constexpr int64_t kThrottleNs = kNsPerMs;
constexpr int64_t kLongestProbeNs = 3 * kNsPerMs;
constexpr int64_t kLimitsIntervalNs = 100 * kNsPerMs;
constexpr size_t kFirstRetryBytes = 4 * kMiB;
constexpr size_t kLargestRejuvenatedBytes = 512 * kMiB;  // About a millisecond's worth.
constexpr unsigned kTimedRemarks = 3;                    // The next one takes as long as it needs.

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

void restart_timer() {
  if (options().period_s == 0) return;
  const double period_ns = std::min(options().period_s * kNsPerSecond, 1e18);
  timer_due_ns = now_ns(CLOCK_MONOTONIC_COARSE) + static_cast<int64_t>(period_ns);
}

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

void Collector::relieve_pressure(bool timer_due) {
  if (is_stopped_) return follow_policy();
  if (timer_due) restart_timer();
  follow_limits();
  policy::Situation now = situation();
  now.timer_due = timer_due;
  if (timer_due || now.used_bytes >= retry_at_bytes_) act(policy_.decide(now));
  follow_policy();
}

void Collector::stress() {
  if (is_stopped_) return;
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

bool Collector::begin(Pause& pause, bool needs_all_roots, bool keeps_barrier_on) {
  const bool all = needs_all_roots || !generations_.trusts_tracked_roots() || options().verify;
  const bool tracks = keeps_barrier_on && workshop_.barrier->kind() == BarrierKind::kUffd;
  if (!pause.begin(all ? scanner::RootScope::kAll : scanner::RootScope::kUntracked, tracks)) {
    skip();
    return false;
  }
  barrier_is_on_ = barrier_is_on_ || keeps_barrier_on;
  if (cycle_.notes_cards()) cycle_.note_written_roots(pause);
  return true;
}

// Writes to tracked roots may have been consumed by the attempt.
void Collector::skip() {
  generations_.distrust_tracked_roots();
  if (cycle_.notes_cards()) cycle_.abort();
  retry_at_bytes_ = situation().used_bytes + (kFirstRetryBytes << std::min(skips_in_a_row_++, 4U));
}

void Collector::publish(Pause& pause) {
  pause.end();
  retry_at_bytes_ = skips_in_a_row_ = 0;
  last_pause_end_ns_ = pause.event.end_ns;
  pause.event.next_eden_bytes = policy_.eden_bytes();
  pause.event.tenuring_threshold = policy_.young().tenuring_threshold();
  pause.publish();
}

bool Collector::collect_young(Pause& pause, bool promotes_all) {
  pause.event.predicted_ms = policy_.young().predict_ns(situation().eden_bytes) / kNsPerMs;
  policy::YoungResult result;
  const Generations::Plan plan{promotes_all ? 0 : policy_.young().tenuring_threshold(), true,
                               cycle_.notes_cards()};
  if (!generations_.collect_young(pause, plan, result)) {
    pause.give_up("no memory for the list of roots");
    skip();
    return false;
  }
  if (last_pause_end_ns_ != 0) result.program_ns = pause.event.start_ns - last_pause_end_ns_;
  policy_.record_young(result, situation());
  return true;
}

void Collector::promote_all(Pause& pause, bool probes) {
  generations_.promote_all(pause, {0, workshop_.barrier != nullptr, cycle_.notes_cards()});
  if (probes) {
    policy_.record_probe_start(situation());
  } else {
    policy_.record_promotion(situation());
  }
}

void Collector::pause_for_young(Cause cause) {
  const bool is_mixed = (mixed_.has_candidates() && !cycle_.is_running()) || compaction_.has_work();
  Pause pause(workshop_, next_id_++, is_mixed ? PauseKind::kMixed : PauseKind::kYoung, cause);
  if (!begin(pause, false, true) || !collect_young(pause, false)) return;
  if (is_resting() && situation().used_bytes <= kLargestRejuvenatedBytes) {
    generations_.rejuvenate_all();
  } else if (is_mixed) {
    const double spent_ns = policy::real(now_ns() - pause.event.start_ns);
    pause.event.collection_set_regions =
        mixed_.choose((policy_.young().goal_ns() - spent_ns) / 2).size();
    compact(pause, Compaction::deadline_ns(pause.event.start_ns));
  }
  publish(pause);
}

void Collector::pause_to_promote(Cause cause, bool probes) {
  Pause pause(workshop_, next_id_++, PauseKind::kYoung, cause);
  if (!begin(pause, false, true)) return;
  promote_all(pause, probes);
  publish(pause);
}

void Collector::pause_to_start_cycle(Cause cause) {
  const bool on_snapshot = marking_ == MarkingKind::kSnapshot;
  // A snapshot needs room for the pages that the program writes meanwhile.
  // A program that has just ended one is likely to end the next.
  if (on_snapshot &&
      (std::exchange(lost_snapshot_, false) || !allows_snapshots_ || is_short_of_memory_)) {
    return pause_for_full(cause, false);
  }
  Pause pause(workshop_, next_id_++, PauseKind::kConcurrentStart, cause);
  const bool was_generational = barrier_is_on_;
  if (!begin(pause, true, workshop_.barrier != nullptr)) return;
  if (!was_generational) {
    promote_all(pause, true);
  } else if (!collect_young(pause, on_snapshot)) {
    return;
  }
  const bool started = cycle_.start(pause, marking_, options().collector == CollectorKind::kG1);
  if (!started) pause.event.kind = PauseKind::kYoung;
  const size_t tenured =
      heap::ledger.aged.get() - std::min(heap::ledger.aged.get(), workshop_.survivor_bytes);
  publish(pause);
  if (!started) return pause_for_full(cause, false);
  policy_.record_cycle_start(situation());
  running_cycle_ = {next_id_++, cause, pause.event.end_ns, 0, tenured, 0};
  publish_cycle(CyclePhase::kStarted);
}

void Collector::pause_for_remark() {
  if (running_cycle_.remarks == 0) publish_cycle(CyclePhase::kMarked);
  Pause pause(workshop_, running_cycle_.id, PauseKind::kRemark, running_cycle_.cause);
  if (!begin(pause, false, true) || !collect_young(pause, false)) return;
  const auto goal_ns = static_cast<int64_t>(policy_.young().goal_ns());
  const int64_t deadline_ns =
      running_cycle_.remarks++ < kTimedRemarks
          ? std::max(pause.event.start_ns + goal_ns * 8 / 10, now_ns() + goal_ns / 4)
          : INT64_MAX;
  if (cycle_.notes_cards()) cycle_.remark(pause, deadline_ns);
  publish(pause);
}

void Collector::pause_for_full(Cause cause, bool only_flags) {
  cycle_.abort();
  if (cycle_.is_running()) conclude_cycle();
  Pause pause(workshop_, next_id_++, PauseKind::kFull, cause);
  pause.only_flags = only_flags;
  if (!begin(pause, true, barrier_is_on_)) return;
  size_t newly_dead = 0;
  if (!generations_.collect_all(pause, {.keeps_barrier_on = barrier_is_on_}, only_flags,
                                newly_dead)) {
    pause.give_up("no memory for the list of roots");
    return skip();
  }
  record_whole_heap({.live_bytes = heap::ledger.aged.get(),
                     .dead_bytes = newly_dead,
                     .marking_ns = pause.event.roots_ns + pause.event.trace_ns,
                     .held_up_ns = now_ns() - pause.event.start_ns});
  mixed_.choose_all();
  compaction_.survey(policy_.expected_reuse_bytes(situation()));
  while (compaction_.prepare_next()) {
  }
  compact(pause, INT64_MAX);
  publish(pause);
}

void Collector::pause_to_compact() {
  Pause pause(workshop_, next_id_++, PauseKind::kMixed, Cause::kOccupancy);
  if (!pause.stop()) return compaction_.give_up();
  compact(pause, Compaction::deadline_ns(pause.event.start_ns));
  publish(pause);
}

void Collector::compact(Pause& pause, int64_t deadline_ns) {
  pause.event.merged_spans = compaction_.evacuate(deadline_ns, marking_ == MarkingKind::kSnapshot,
                                                  barrier_is_on_ ? workshop_.barrier : nullptr);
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
  if (!outcome.is_complete) return;
  const size_t live =
      running_cycle_.tenured_bytes - std::min(running_cycle_.tenured_bytes, reclaimed);
  const policy::Situation now = situation();
  const size_t old = now.used_bytes - (barrier_is_on_ ? now.eden_bytes : 0);
  record_whole_heap({.live_bytes = live,
                     .dead_bytes = outcome.newly_dead_bytes,
                     .grown_bytes = old - std::min(old, live),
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
  restart_timer();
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
  const size_t used = situation().used_bytes;
  if (const int64_t now = now_ns(); now - limits_read_ns_ >= limits_interval_ns_) {
    limits_read_ns_ = now;
    size_t limit = options().heap_limit_bytes;
    const machine::MemoryLimit group = machine::memory_limit();
    limits_interval_ns_ = group.limit_bytes != 0 ? kLimitsIntervalNs : 50 * kLimitsIntervalNs;
    if (group.limit_bytes != 0) {
      const size_t room = group.limit_bytes - std::min(group.limit_bytes, group.used_bytes);
      const size_t by_group = heap::resident_bytes() + room;
      limit = limit != 0 ? std::min(limit, by_group) : by_group;
      is_short_of_memory_ = room < used / 4;
    }
    policy_.old().set_limit(limit);
  }
  if (policy_.old().is_near_limit(used)) workshop_.grace.end();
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
  kept_idle_bytes_ = policy_.expected_reuse_bytes(now);
  heap::set_expected_reuse(kept_idle_bytes_);
  kept_idle_bytes_ = std::max(kept_idle_bytes_, 64 * kMiB);
}

}  // namespace g1gc::collectors
