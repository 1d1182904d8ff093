// Totals over the life of the process. Nothing here takes a lock, so they can be read on the way
// out of a signal handler.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/options.h"
#include "heap/heap.h"
#include "telemetry/events.h"

namespace g1gc::telemetry {

struct Statistics {
  CollectorKind collector = CollectorKind::kG1;
  BarrierKind barrier = BarrierKind::kAuto;  // As the options ask, until the collector starts.
  MarkingKind marking = MarkingKind::kAuto;
  bool reclaiming = true;

  uint64_t young_collections = 0;
  uint64_t mixed_collections = 0;
  uint64_t full_collections = 0;
  uint64_t concurrent_collections = 0;  // Cycles that ran to their end.
  uint64_t skipped_collections = 0;

  uint64_t pauses = 0;
  double pause_total_ms = 0;
  double pause_p50_ms = 0;
  double pause_p99_ms = 0;
  double pause_max_ms = 0;

  size_t reclaimed_bytes = 0;
  size_t live_bytes = 0;  // After the last collection; before the first, all that is in use.
  size_t unreachable_bytes = 0;
  size_t merged_spans = 0;
  Occupancy occupancy;  // After the last collection.
  heap::Usage usage;
};

// From any thread. Figures read during a collection may be from either side of it.
Statistics statistics();

// Cheaper than statistics().pauses.
uint64_t pause_count();

// One thread at a time counts these.
void count(const Configuration& configuration);
void count(const Pause& pause);
void count(const Cycle& cycle);
void count_heap(const Pause& pause);  // Only what it found.

void count_skipped();
void count_stopped_reclaiming();

// The child of a fork counts its own collections.
void restart_counts();

}  // namespace g1gc::telemetry
