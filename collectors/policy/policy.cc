#include "collectors/policy/policy.h"

#include <algorithm>

#include "base/clock.h"

namespace g1gc::policy {
namespace {

using telemetry::Cause;

// Young collections end after finding next to nothing in this much eden, or after the barrier has
// cost this much more than it saved.
constexpr size_t kPatienceBytes = 96 * kMiB;
constexpr double kPatienceNs = 15 * kNsPerMs;

// A barrier whose faults take this share of the program's time is rarely tried again.
constexpr double kCostlyShare = 0.04;
constexpr unsigned kCyclesPerCostlyProbe = 4;

constexpr double kScanNsPerCard = 800;
constexpr double kSlowestMarkingNsPerByte = 0.3;

constexpr size_t kPromotedEdenBytes = 16 * kMiB;
constexpr size_t kProbeEdenBytes = 4 * kMiB;

// Probes come when the heap has grown by half, within these bounds, or by an eighth if that is
// more.
constexpr size_t kSmallestProbeStepBytes = 24 * kMiB;
constexpr size_t kUsualProbeStepBytes = 64 * kMiB;

// How far the heap may pass its target before marking counts as unable to keep up.
constexpr size_t kSmallestOverrunBytes = 256 * kMiB;

}  // namespace

size_t first_trigger_bytes(const Options& options) {
  // A program that does little but leak then ends its grace at the first look.
  const size_t past_grace = std::clamp(options.grace_bytes / 8 * 9, 16 * kMiB, 36 * kMiB);
  const size_t bytes = options.young_bytes != 0 ? options.young_bytes : past_grace;
  return options.heap_limit_bytes != 0 ? std::min(bytes, options.heap_limit_bytes / 2) : bytes;
}

Policy::Policy(const Options& options, Abilities abilities)
    : abilities_(abilities),
      young_(options),
      old_(options, abilities.young),
      young_pays_(abilities.young),
      eden_bytes_(first_trigger_bytes(options)),
      eden_trigger_bytes_(eden_bytes_) {}

Decision Policy::decide(const Situation& now) const {
  if (now.cycle_running) return decide_in_cycle(now);
  if (now.timer_due) return collect_whole_heap(now, Cause::kTimer);
  const Triggers due = triggers(now);
  if (now.eden_bytes < due.eden_bytes && now.used_bytes < due.used_bytes) return {};
  if (is_first_) {
    return young_pays_ ? Decision{Action::kYoung} : collect_whole_heap(now, Cause::kGrowth);
  }
  const size_t old_bytes = young_pays_ ? now.used_bytes - now.eden_bytes : now.used_bytes;
  if (old_bytes >= whole_heap_trigger_bytes()) return collect_whole_heap(now, Cause::kOccupancy);
  if (young_dead_bytes_ >= old_.volume_bytes()) return collect_whole_heap(now, Cause::kVolume);
  return {young_pays_ ? Action::kYoung : Action::kProbe};
}

Decision Policy::decide_in_cycle(const Situation& now) const {
  const Triggers due = triggers(now);
  if (now.eden_bytes >= due.eden_bytes) {
    if (young_pays_) return {Action::kYoung};
    return {now.used_bytes >= probe_trigger_bytes_ ? Action::kProbe : Action::kPromote};
  }
  if (now.used_bytes < due.used_bytes) return {};
  if (!needs_barrier(true) && now.used_bytes >= probe_trigger_bytes_) return {Action::kProbe};
  const size_t overrun = std::max(old_.room_bytes(), kSmallestOverrunBytes);
  const bool throttling_failed =
      throttle_floor_bytes_ != 0 && now.used_bytes >= throttle_start_bytes_ + overrun;
  return {throttling_failed ? Action::kFull : Action::kThrottle, Cause::kOccupancy};
}

Decision Policy::collect_whole_heap(const Situation& now, Cause cause) const {
  // A snapshot has a pause of its own, and slows the program afterwards.
  const bool pause_is_cheaper =
      !abilities_.young && old_.predict_full_ns(now.used_bytes) < young_.goal_ns() / 4;
  return {abilities_.concurrent && !pause_is_cheaper ? Action::kStartCycle : Action::kFull, cause};
}

Decision Policy::decide_under_stress(const Situation& now) {
  const unsigned step = stress_steps_++;
  const unsigned period = abilities_.young ? 16 : 2;
  if (now.cycle_running) {
    const bool goes_on = abilities_.young && step % 4 != 0;
    return {goes_on ? Action::kYoung : Action::kThrottle, Cause::kStress};
  }
  if (step % period == period - 1) return {Action::kFull, Cause::kStress};
  if (abilities_.concurrent && (step % 8 == 2 || !abilities_.young)) {
    return {Action::kStartCycle, Cause::kStress};
  }
  return {abilities_.young ? Action::kYoung : Action::kFull, Cause::kStress};
}

size_t Policy::whole_heap_trigger_bytes() const {
  const bool starts_early = abilities_.concurrent || old_.is_backed_off();
  return starts_early ? old_.marking_start_bytes() : old_.target_bytes();
}

Triggers Policy::triggers(const Situation& now) const {
  Triggers result;
  if (is_first_ || needs_barrier(now.cycle_running)) result.eden_bytes = eden_trigger_bytes_;
  if (now.cycle_running) {
    result.used_bytes = std::max(throttle_start_bytes_, throttle_floor_bytes_);
    // A leak may begin while a snapshot is being marked.
    if (!needs_barrier(true)) result.used_bytes = std::min(result.used_bytes, probe_trigger_bytes_);
  } else if (!young_pays_ && !is_first_) {
    result.used_bytes = std::min(whole_heap_trigger_bytes(), probe_trigger_bytes_);
  }
  return result;
}

bool Policy::is_probing() const {
  return young_pays_ && !is_first_ && fruitless_bytes_ >= kPatienceBytes;
}

bool Policy::probes_with_cycle() const {
  return !old_.has_costly_barrier() || cycles_ % kCyclesPerCostlyProbe == 0;
}

// What the barrier cost, less what the same garbage would have added to whole-heap collections.
double Policy::barrier_loss_ns(const YoungResult& result) const {
  const size_t heap_bytes = old_.target_bytes();
  // Cycles that young pauses keep interrupting look slower than they would be alone.
  const double marking_ns =
      std::min(old_.predict_marking_ns(heap_bytes), kSlowestMarkingNsPerByte * real(heap_bytes));
  const double saved_ns = marking_ns * ratio(result.dead_bytes(), old_.room_bytes());
  return real(result.written_cards) * (abilities_.ns_per_written_card + kScanNsPerCard) - saved_ns;
}

void Policy::record_young(const YoungResult& result, const Situation& after) {
  young_.record(result);
  young_dead_bytes_ += result.dead_bytes();
  const bool found_garbage = result.dead_bytes() > result.eden_bytes / 8;
  const double loss_ns = barrier_loss_ns(result);
  if (is_first_) {
    old_.assume_live(after.used_bytes, found_garbage);
    fruitless_bytes_ = kPatienceBytes;
    is_first_ = false;
  }
  if (found_garbage) old_.stop_backing_off();
  fruitless_bytes_ = found_garbage && loss_ns <= 0 ? 0 : fruitless_bytes_ + result.eden_bytes;
  deficit_ns_ = std::max(deficit_ns_ + loss_ns, 0.0);
  if (deficit_ns_ > kPatienceNs) {
    fruitless_bytes_ = kPatienceBytes;
    deficit_ns_ = 0;
  }
  young_pays_ = fruitless_bytes_ < kPatienceBytes;
  const double faults_ns = real(result.written_cards) * abilities_.ns_per_written_card;
  old_.set_costly_barrier(!young_pays_ && abilities_.marks_by_cards &&
                          faults_ns > kCostlyShare * real(result.program_ns));
  start_eden(after, young_pays_ ? young_.eden_bytes(after.used_bytes) : kPromotedEdenBytes);
}

// The target may be stale, so every cycle gets some room.
void Policy::record_cycle_start(const Situation& after) {
  const size_t eden = needs_barrier(true) ? young_.eden_bytes(after.used_bytes) : 0;
  throttle_start_bytes_ =
      std::max(old_.target_bytes(), after.used_bytes + old_.room_bytes() / 8) + eden;
  throttle_floor_bytes_ = 0;
  ++cycles_;
}

void Policy::record_promotion(const Situation& after) {
  const size_t probe_trigger = probe_trigger_bytes_;
  start_eden(after, kPromotedEdenBytes);
  probe_trigger_bytes_ = probe_trigger;
}

void Policy::record_probe_start(const Situation& after) {
  is_first_ = false;
  // On probation: one fruitless collection ends it.
  young_pays_ = abilities_.young;
  fruitless_bytes_ = kPatienceBytes;
  start_eden(after, std::min(young_.eden_bytes(after.used_bytes), kProbeEdenBytes));
}

void Policy::record_whole_heap(const WholeHeapResult& result, const Situation& after) {
  old_.record(result, young_dead_bytes_);
  is_first_ = false;
  young_dead_bytes_ = 0;
  if (!result.is_concurrent) start_eden(after, young_.eden_bytes(after.used_bytes));
}

// Each short wait buys the program a small step, so it slows down and never stands still.
void Policy::record_throttle(const Situation& now) {
  if (throttle_floor_bytes_ == 0) throttle_start_bytes_ = now.used_bytes;
  // From the last step, not from the heap's size, so that a large block is paid for too.
  throttle_floor_bytes_ = std::max(throttle_floor_bytes_, throttle_start_bytes_) +
                          std::max(old_.room_bytes() / 8192, 16 * kKiB);
}

void Policy::start_eden(const Situation& after, size_t bytes) {
  eden_bytes_ = old_.is_near_limit(after.used_bytes + bytes)
                    ? std::min(bytes, std::max(old_.room_bytes() / 2, kMiB))
                    : bytes;
  eden_trigger_bytes_ = after.eden_bytes + eden_bytes_;
  if (!abilities_.young) return;
  probe_trigger_bytes_ =
      after.used_bytes +
      std::max(after.used_bytes / 8,
               std::clamp(after.used_bytes / 2, kSmallestProbeStepBytes, kUsualProbeStepBytes));
}

size_t Policy::expected_reuse_bytes(const Situation& now) const {
  const size_t target = old_.target_bytes();
  const size_t headroom = old_.is_backed_off() ? 0 : minus_or_zero(target, now.used_bytes);
  return young_pays_ ? 2 * eden_bytes_ + std::min(headroom, 4 * eden_bytes_) : headroom;
}

}  // namespace g1gc::policy
