// Carries out what the policy decides. The four collectors differ only in what they allow it:
//
//             young     old generation              workers
//   g1        yes       concurrent cycle, mixed     all
//   cms       yes       concurrent cycle            all
//   parallel  yes       full pause                  all
//   serial    yes       full pause                  one
//
// Everything here runs on the coordinator.
#pragma once

#include <cstdint>

#include "collectors/arming.h"
#include "collectors/compaction.h"
#include "collectors/cycle.h"
#include "collectors/generations.h"
#include "collectors/memory_limits.h"
#include "collectors/mixed.h"
#include "collectors/policy/policy.h"
#include "collectors/workshop.h"

namespace g1gc::collectors {

class Collector {
 public:
  using Interrupt = scanner::Trace::Interrupt;

  enum class Rest : uint8_t {
    kNone,   // There is more to do.
    kBrief,  // A snapshot, a probe or a compaction is under way.
    kLong,
  };

  // When the coordinator starts and ends.
  void open();
  void close();

  // On the forking thread, in the child.
  void lose_threads();

  // The heap has reached a trigger, or the timer is due.
  void relieve_pressure(bool timer_due);
  void stress();
  void collect_all(telemetry::Cause cause, bool only_flags);

  Rest work_in_background(Interrupt interrupt);

  // The program has not needed the collector for a while.
  void tidy_up();

  void allow_snapshots(bool allowed);
  void stop_for_good();

  scanner::Gang& gang() { return workshop_.gang; }

 private:
  void act(policy::Decision decision);
  void pause_for_young(telemetry::Cause cause);
  void pause_to_promote(telemetry::Cause cause, bool probes);
  void pause_to_start_cycle(telemetry::Cause cause);
  void pause_for_remark();
  void pause_for_full(telemetry::Cause cause, bool only_flags);
  void pause_to_compact();
  void compact(Pause& pause, int64_t deadline_ns);
  void throttle(int64_t duration_ns);

  bool begin(Pause& pause, bool needs_all_roots, bool keeps_barrier_on);
  bool collect_young(Pause& pause, bool promotes_all);
  void promote_all(Pause& pause, bool probes);
  void publish(Pause& pause);
  void skip();
  bool advance_cycle(Interrupt interrupt, bool is_hurried);
  void conclude_cycle();
  void publish_cycle(telemetry::CyclePhase phase, size_t reclaimed_bytes = 0) const;
  void record_whole_heap(policy::WholeHeapResult result);
  void follow_limits();
  void follow_policy();
  policy::Situation situation() const;
  bool is_resting() const;
  void review_loans() const;
  bool prepare_barrier(policy::Action action, const policy::Situation& now);

  Workshop workshop_;
  Generations generations_{workshop_};
  Cycle cycle_{workshop_};
  MixedCollections mixed_;
  Arming arming_;
  Compaction compaction_;
  MemoryLimits limits_;
  policy::Policy policy_;
  MarkingKind marking_ = MarkingKind::kAuto;  // Until first opened.
  bool barrier_is_on_ = false;
  bool allows_snapshots_ = true;
  bool lost_snapshot_ = false;
  bool is_stopped_ = false;
  uint64_t next_id_ = 0;
  size_t kept_idle_bytes_ = 0;
  size_t retry_at_bytes_ = 0;  // After a skip or a slice of arming, nothing is tried below it.
  unsigned skips_in_a_row_ = 0;
  int64_t last_pause_end_ns_ = 0;
  int64_t last_whole_heap_end_ns_ = 0;

  struct {
    uint64_t id = 0;
    telemetry::Cause cause = telemetry::Cause::kGrowth;
    int64_t start_ns = 0;
    int64_t held_up_ns = 0;
    size_t tenured_bytes = 0;  // At its start.
    unsigned remarks = 0;
  } running_cycle_;
};

}  // namespace g1gc::collectors
