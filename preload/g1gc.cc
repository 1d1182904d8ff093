// The functions that g1gc.h looks for.
#define G1GC_TYPES_ONLY
#include "preload/g1gc.h"

#include <algorithm>
#include <cstring>

#include "collectors/annotations.h"
#include "collectors/control.h"
#include "collectors/weak.h"
#include "preload/allocate.h"
#include "preload/next.h"
#include "telemetry/statistics.h"

namespace g1gc::preload {

G1GC_WRAPPER void g1gc_collect() { collectors::collect_now(telemetry::Cause::kRequest); }

// `bytes` is the size of the structure in the caller's version of the header.
G1GC_WRAPPER void g1gc_read_stats(g1gc_stats* result, size_t bytes) {
  const telemetry::Statistics totals = telemetry::statistics();
  const g1gc_stats stats{.reclaiming = totals.reclaiming ? 1U : 0U,
                         .young_collections = totals.young_collections,
                         .mixed_collections = totals.mixed_collections,
                         .full_collections = totals.full_collections,
                         .concurrent_collections = totals.concurrent_collections,
                         .skipped_collections = totals.skipped_collections,
                         .pause_total_ms = totals.pause_total_ms,
                         .pause_p50_ms = totals.pause_p50_ms,
                         .pause_p99_ms = totals.pause_p99_ms,
                         .pause_max_ms = totals.pause_max_ms,
                         .allocated_bytes = totals.usage.allocated_bytes,
                         .reclaimed_bytes = totals.reclaimed_bytes,
                         .used_bytes = totals.usage.used_bytes,
                         .live_bytes = totals.live_bytes,
                         .unreachable_bytes = totals.unreachable_bytes,
                         .committed_bytes = totals.usage.committed_bytes,
                         .peak_committed_bytes = totals.usage.peak_committed_bytes,
                         .hidden_pointer_frees = totals.usage.hidden_pointer_frees,
                         .invalid_frees = totals.usage.invalid_frees};
  std::memcpy(result, &stats, std::min(bytes, sizeof stats));
}

G1GC_WRAPPER void g1gc_pin(const void* pointer) {
  if (!collectors::annotations::pin(address_of(pointer))) {
    collectors::stop_reclaiming("no memory to record a pin");
  }
}

G1GC_WRAPPER void g1gc_unpin(const void* pointer) {
  collectors::annotations::unpin(address_of(pointer));
}

G1GC_WRAPPER void* g1gc_malloc_unscanned(size_t size) {
  return allocate_slowly({.size = size, .contents = heap::Contents::kUnscanned});
}

G1GC_WRAPPER g1gc_weak g1gc_make_weak(void* pointer) {
  const collectors::weak::Reference reference = collectors::weak::make(pointer);
  return {reference.disguised_target, reference.serial};
}

G1GC_WRAPPER void* g1gc_get_weak(g1gc_weak weak) {
  return collectors::weak::get({weak.disguised_target, weak.serial});
}

}  // namespace g1gc::preload
