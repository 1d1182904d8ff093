// What the collector tells the statistics, the log and the recording. Events are published by the
// coordinating thread, after the world has resumed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/options.h"

namespace g1gc::telemetry {

// What the options and the machine came to. Published when the collector starts or changes it.
struct Configuration {
  BarrierKind barrier = BarrierKind::kNone;
  MarkingKind marking = MarkingKind::kSnapshot;
  size_t workers = 1;
};

enum class PauseKind : uint8_t {
  kYoung,
  kConcurrentStart,  // A young pause that also starts a cycle.
  kMixed,
  kRemark,
  kFull,
};

enum class Cause : uint8_t { kGrowth, kOccupancy, kVolume, kTimer, kRequest, kLimit, kStress };

struct Occupancy {
  size_t eden_bytes = 0;
  size_t survivor_bytes = 0;
  size_t old_bytes = 0;
  size_t humongous_bytes = 0;
  size_t committed_bytes = 0;

  size_t used_bytes() const { return eden_bytes + survivor_bytes + old_bytes + humongous_bytes; }
};

struct Pause {
  uint64_t id = 0;  // A remark has its cycle's.
  PauseKind kind = PauseKind::kYoung;
  Cause cause = Cause::kGrowth;
  int64_t start_ns = 0;  // By now_ns().
  int64_t end_ns = 0;
  int64_t user_ns = 0;
  int64_t system_ns = 0;
  Occupancy before;
  Occupancy after;
  size_t reclaimed_bytes = 0;
  size_t unreachable_bytes = 0;  // Flagged and left in place, in the whole heap.

  // Where the time went, and what the policy made of it.
  int64_t stop_ns = 0;
  int64_t roots_ns = 0;
  int64_t cards_ns = 0;
  int64_t trace_ns = 0;
  int64_t sweep_ns = 0;
  size_t root_bytes = 0;
  size_t dirty_cards = 0;
  size_t collection_set_regions = 0;
  size_t merged_spans = 0;
  double predicted_ms = 0;
  size_t next_eden_bytes = 0;
  size_t tenuring_threshold = 0;
};

enum class CyclePhase : uint8_t { kStarted, kMarked, kSwept, kAborted };

// kStarted follows the concurrent-start pause, kMarked precedes the remark pause, and kSwept or
// kAborted ends the cycle. Young pauses come in between.
struct Cycle {
  uint64_t id = 0;
  CyclePhase phase = CyclePhase::kStarted;
  int64_t start_ns = 0;
  int64_t time_ns = 0;
  // These are set once it has ended. An aborted cycle may have swept a part of the heap.
  Occupancy after;
  size_t reclaimed_bytes = 0;
  size_t unreachable_bytes = 0;

  bool has_ended() const { return phase == CyclePhase::kSwept || phase == CyclePhase::kAborted; }
};

void publish(const Configuration& configuration);
void publish(const Pause& pause);
void publish(const Cycle& cycle);

// The program is exiting. A trace that finds its last leaks is not among its pauses.
void publish_exit();

// These may come from any thread.
void publish_skipped(std::string_view reason);
void publish_stopped_reclaiming(std::string_view reason);  // Also prints the one line on stderr.

}  // namespace g1gc::telemetry
