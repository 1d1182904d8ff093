// What each kind of pause consists of.
#include <algorithm>
#include <utility>

#include "collectors/collector.h"

namespace g1gc::collectors {
namespace {

using telemetry::Cause;
using telemetry::CyclePhase;
using telemetry::PauseKind;

constexpr size_t kFirstRetryBytes = 4 * kMiB;
constexpr size_t kLargestRejuvenatedBytes = 512 * kMiB;  // About a millisecond's worth.
constexpr unsigned kTimedRemarks = 3;                    // The next one takes as long as it needs.

}  // namespace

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
  if (on_snapshot && (std::exchange(lost_snapshot_, false) || !allows_snapshots_ ||
                      limits_.is_short_of_memory())) {
    return pause_for_full(cause, false);
  }
  Pause pause(workshop_, next_id_++, PauseKind::kConcurrentStart, cause);
  const bool was_generational = barrier_is_on_;
  if (!begin(pause, true, workshop_.barrier != nullptr)) return;
  if (!was_generational) {
    promote_all(pause, policy_.probes_with_cycle());
  } else if (!collect_young(pause, on_snapshot)) {
    return;
  }
  const bool started = cycle_.start(pause, marking_, options().collector == CollectorKind::kG1);
  if (!started) pause.event.kind = PauseKind::kYoung;
  const size_t tenured = minus_or_zero(heap::ledger.aged.get(), workshop_.survivor_bytes);
  publish(pause);
  if (!started) return pause_for_full(cause, false);
  policy_.record_cycle_start(situation());
  running_cycle_ = {next_id_++, cause, pause.event.end_ns, 0, tenured, 0};
  publish_cycle(CyclePhase::kStarted);
}

void Collector::pause_for_remark() {
  if (running_cycle_.remarks == 0) publish_cycle(CyclePhase::kMarked);
  Pause pause(workshop_, running_cycle_.id, PauseKind::kRemark, running_cycle_.cause);
  if (!begin(pause, false, true)) return;
  if (!policy_.needs_barrier(false) && options().stress_bytes == 0) {
    promote_all(pause, false);
  } else if (!collect_young(pause, false)) {
    return;
  }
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
  // By phase, so that the verifier's time does not widen the heap.
  const int64_t marking_ns = pause.event.roots_ns + pause.event.trace_ns;
  record_whole_heap({.live_bytes = heap::ledger.aged.get(),
                     .dead_bytes = newly_dead,
                     .marking_ns = marking_ns,
                     .held_up_ns = pause.event.stop_ns + marking_ns + pause.event.sweep_ns});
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

}  // namespace g1gc::collectors
