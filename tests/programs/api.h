// For the cases that use g1gc.h.
#ifndef API_H
#define API_H

#include "g1gc.h"
#include "hazard.h"

static inline struct g1gc_stats read_stats(void) {
  struct g1gc_stats stats;
  REQUIRE(g1gc_get_stats(&stats));
  return stats;
}

static inline uint64_t count_collections(void) {
  struct g1gc_stats stats = read_stats();
  return stats.young_collections + stats.mixed_collections + stats.full_collections +
         stats.concurrent_collections;
}

// A full collection that meets no stale pointer in the caller's dead frames.
__attribute__((always_inline)) static inline void collect(void) {
  scrub();
  g1gc_collect();
}

static NOINLINE uintptr_t hide(const void* pointer) { return ~(uintptr_t)pointer; }
static NOINLINE void* reveal(uintptr_t hidden) { return (void*)~hidden; }

static NOINLINE bool is_cleared(struct g1gc_weak weak) { return g1gc_get_weak(weak) == NULL; }

#endif
