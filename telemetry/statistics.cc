#include "telemetry/statistics.h"

#include <algorithm>
#include <atomic>
#include <new>

#include "base/clock.h"
#include "base/own_memory.h"
#include "telemetry/histogram.h"

namespace g1gc::telemetry {
namespace {

using Counter = std::atomic<uint64_t>;

// On pages of its own, which are neither mapped until needed nor scanned as roots.
struct Counts {
  Counter young, mixed, full, concurrent, reclaimed_bytes, unreachable_bytes, merged_spans;
  Counter eden_bytes, survivor_bytes, old_bytes, humongous_bytes, committed_bytes;
  Histogram pause_ns;

  void note_heap(const Occupancy& after, size_t reclaimed, size_t unreachable) {
    reclaimed_bytes += reclaimed;
    unreachable_bytes = unreachable;
    eden_bytes = after.eden_bytes;
    survivor_bytes = after.survivor_bytes;
    old_bytes = after.old_bytes;
    humongous_bytes = after.humongous_bytes;
    committed_bytes = after.committed_bytes;
  }
};

constinit std::atomic<Counts*> counts{nullptr};
constinit Counter skipped{0};
constinit std::atomic<BarrierKind> barrier{BarrierKind::kAuto};
constinit std::atomic<MarkingKind> marking{MarkingKind::kAuto};
constinit std::atomic<bool> stopped_reclaiming{false};

// Null if memory has run out; the event then goes uncounted.
Counts* writable_counts() {
  if (counts == nullptr) {
    if (void* memory = own_memory::map(sizeof(Counts))) counts = new (memory) Counts;
  }
  return counts;
}

void read_counts(const Counts& from, Statistics& into) {
  into.young_collections = from.young;
  into.mixed_collections = from.mixed;
  into.full_collections = from.full;
  into.concurrent_collections = from.concurrent;
  into.pauses = from.pause_ns.count();
  into.pause_total_ms = to_ms(from.pause_ns.total());
  into.pause_p50_ms = to_ms(from.pause_ns.percentile(50));
  into.pause_p99_ms = to_ms(from.pause_ns.percentile(99));
  into.pause_max_ms = to_ms(from.pause_ns.max());
  into.reclaimed_bytes = from.reclaimed_bytes;
  into.unreachable_bytes = from.unreachable_bytes;
  into.merged_spans = from.merged_spans;
  into.occupancy = {from.eden_bytes, from.survivor_bytes, from.old_bytes, from.humongous_bytes,
                    from.committed_bytes};
  const size_t used_bytes = into.occupancy.used_bytes();
  into.live_bytes = minus_or_zero(used_bytes, into.unreachable_bytes);
}

}  // namespace

Statistics statistics() {
  Statistics result;
  result.collector = options().collector;
  result.barrier = barrier == BarrierKind::kAuto ? options().barrier : barrier.load();
  result.marking = marking == MarkingKind::kAuto ? options().marking : marking.load();
  result.reclaiming = options().mode == Mode::kCollect && !stopped_reclaiming;
  result.skipped_collections = skipped;
  result.usage = heap::usage();
  result.live_bytes = result.usage.used_bytes;
  if (const Counts* current = counts) read_counts(*current, result);
  return result;
}

uint64_t pause_count() {
  const Counts* current = counts;
  return current == nullptr ? 0 : current->pause_ns.count();
}

void count(const Configuration& configuration) {
  barrier = configuration.barrier;
  marking = configuration.marking;
}

void count(const Pause& pause) {
  Counts* current = writable_counts();
  if (current == nullptr) return;
  // With no barrier there is no young generation, and a cycle starts in a pause of its own.
  const bool young = pause.kind == PauseKind::kYoung ||
                     (pause.kind == PauseKind::kConcurrentStart && barrier != BarrierKind::kNone);
  if (young) ++current->young;
  if (pause.kind == PauseKind::kMixed) ++current->mixed;
  if (pause.kind == PauseKind::kFull) ++current->full;
  current->merged_spans += pause.merged_spans;
  count_heap(pause);
  current->pause_ns.add(pause.end_ns - pause.start_ns);
}

void count(const Cycle& cycle) {
  Counts* current = writable_counts();
  if (current == nullptr || !cycle.has_ended()) return;
  if (cycle.phase == CyclePhase::kSwept) ++current->concurrent;
  current->note_heap(cycle.after, cycle.reclaimed_bytes, cycle.unreachable_bytes);
}

void count_heap(const Pause& pause) {
  Counts* current = writable_counts();
  if (current == nullptr) return;
  current->note_heap(pause.after, pause.reclaimed_bytes, pause.unreachable_bytes);
}

void count_skipped() { ++skipped; }

void count_stopped_reclaiming() { stopped_reclaiming = true; }

void restart_counts() {
  own_memory::unmap(counts.exchange(nullptr), sizeof(Counts));
  skipped = 0;
}

}  // namespace g1gc::telemetry
