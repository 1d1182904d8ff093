// Which collection comes next, and when. Numbers in, numbers out: it knows no heap and no clock.
//
// Young collections run only while they pay. A program that grows without leaking gets none, and
// no barrier; it is looked at again at wide steps, and probed with one young collection in between.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/options.h"
#include "collectors/policy/old_policy.h"
#include "collectors/policy/young_policy.h"
#include "telemetry/events.h"

namespace g1gc::policy {

// What the chosen collector and the machine allow.
struct Abilities {
  bool young = false;
  bool concurrent = false;
  bool marks_by_cards = false;  // A cycle then needs the barrier.
  double ns_per_written_card = 0;
};

struct Situation {
  size_t eden_bytes = 0;
  size_t used_bytes = 0;
  bool cycle_running = false;
  bool timer_due = false;
};

enum class Action : uint8_t {
  kNone,
  kYoung,
  kProbe,    // Promote everything without a trace, turn the barrier on, and try a small eden.
  kPromote,  // The same for a cycle's sake, so that its remark meets few young blocks.
  kStartCycle,
  kThrottle,  // Hold the program up briefly, so that the cycle ends in time.
  kFull,
};

struct Decision {
  Action action = Action::kNone;
  telemetry::Cause cause = telemetry::Cause::kGrowth;
};

// decide() is due again when the heap reaches either.
struct Triggers {
  size_t eden_bytes = SIZE_MAX;
  size_t used_bytes = SIZE_MAX;
};

// How much the heap grows before the collector first starts.
size_t first_trigger_bytes(const Options& options);

class Policy {
 public:
  constexpr Policy() = default;
  Policy(const Options& options, Abilities abilities);

  const Abilities& abilities() const { return abilities_; }

  Decision decide(const Situation& now) const;
  Decision decide_under_stress(const Situation& now);
  Triggers triggers(const Situation& now) const;

  // `after` is the situation as the pause ended.
  void record_young(const YoungResult& result, const Situation& after);
  void record_probe_start(const Situation& after);
  void record_cycle_start(const Situation& after);
  void record_promotion(const Situation& after);
  void record_whole_heap(const WholeHeapResult& result, const Situation& after);
  void record_throttle(const Situation& now);

  // Whether the barrier should be on.
  bool needs_barrier(bool cycle_running) const {
    return young_pays_ || (cycle_running && abilities_.marks_by_cards);
  }

  // The barrier is on for a trial, which must not last long: the program pays for each page it
  // writes.
  bool is_probing() const;

  // Whether a cycle that turns the barrier on should also try young collections.
  bool probes_with_cycle() const;

  const YoungPolicy& young() const { return young_; }
  OldPolicy& old() { return old_; }
  size_t eden_bytes() const { return eden_bytes_; }

  // How much free memory is worth keeping for the allocation to come.
  size_t expected_reuse_bytes(const Situation& now) const;

 private:
  Decision decide_in_cycle(const Situation& now) const;
  Decision collect_whole_heap(const Situation& now, telemetry::Cause cause) const;
  size_t whole_heap_trigger_bytes() const;
  double barrier_loss_ns(const YoungResult& result) const;
  void start_eden(const Situation& after, size_t bytes);

  Abilities abilities_;
  YoungPolicy young_;
  OldPolicy old_;
  bool is_first_ = true;
  bool young_pays_ = false;
  size_t fruitless_bytes_ = 0;  // Of eden, since a young collection last paid.
  double deficit_ns_ = 0;
  size_t eden_bytes_ = 0;
  size_t eden_trigger_bytes_ = 0;
  size_t probe_trigger_bytes_ = SIZE_MAX;
  size_t throttle_start_bytes_ = 0;
  size_t throttle_floor_bytes_ = 0;  // Zero until the running cycle has held the program up.
  size_t young_dead_bytes_ = 0;      // Since the whole heap was last marked.
  unsigned cycles_ = 0;
  unsigned stress_steps_ = 0;
};

}  // namespace g1gc::policy
