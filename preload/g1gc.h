/* For C and C++ programs that want to know about the collector. There is nothing to link: each
   function looks for libg1gc.so at its first call, and does the evident thing without it. All are
   thread-safe. None may be called from a signal handler. */
#ifndef G1GC_H
#define G1GC_H

/* NOLINTBEGIN: this is C */

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Totals of this process. Later versions add fields only at the end. */
struct g1gc_stats {
  uint64_t reclaiming; /* 0 in audit mode, and once the collector has stopped for safety */
  uint64_t young_collections;
  uint64_t mixed_collections;
  uint64_t full_collections;
  uint64_t concurrent_collections;
  uint64_t skipped_collections;
  double pause_total_ms;
  double pause_p50_ms;
  double pause_p99_ms;
  double pause_max_ms;
  uint64_t allocated_bytes; /* ever requested */
  uint64_t reclaimed_bytes;
  uint64_t used_bytes;        /* now, garbage included */
  uint64_t live_bytes;        /* after the last collection */
  uint64_t unreachable_bytes; /* found and left in place, in the grace or in audit mode */
  uint64_t committed_bytes;
  uint64_t peak_committed_bytes;
  uint64_t hidden_pointer_frees;
  uint64_t invalid_frees;
};

/* A weak reference is a plain value: copy it and drop it as you like. All zeros is a null one. */
struct g1gc_weak {
  uintptr_t disguised_target;
  uint64_t serial;
};

#ifndef G1GC_TYPES_ONLY

/* A weak symbol would not do, since linkers settle those to null in executables at a fixed
   address. `known` is 1 for a function that is absent. */
static __inline__ uintptr_t g1gc_look_up_(uintptr_t* known, const char* name) {
  uintptr_t address = __atomic_load_n(known, __ATOMIC_RELAXED);
  if (!address) {
    address = (uintptr_t)dlsym(NULL, name);
    if (!address) (void)dlerror();
    address = address ? address : 1;
    __atomic_store_n(known, address, __ATOMIC_RELAXED);
  }
  return address == 1 ? 0 : address;
}

#define G1GC_FIND_(Result, name, parameters) \
  static uintptr_t known;                    \
  Result(*found) parameters = (Result(*) parameters)g1gc_look_up_(&known, #name)

/* A full collection, finished on return. It ends the grace. */
static __inline__ void g1gc_collect(void) {
  G1GC_FIND_(void, g1gc_collect, (void));
  if (found) found();
}

/* Returns 1. Without the collector it returns 0, and every field is 0. */
static __inline__ int g1gc_get_stats(struct g1gc_stats* stats) {
  G1GC_FIND_(void, g1gc_read_stats, (struct g1gc_stats*, size_t));
  memset(stats, 0, sizeof *stats);
  if (found) found(stats, sizeof *stats);
  return !!found;
}

/* Keeps the block around `pointer`, and all that it points to, until it has been unpinned as often
   or is freed. Pointers to other memory are ignored. */
static __inline__ void g1gc_pin(const void* pointer) {
  G1GC_FIND_(void, g1gc_pin, (const void*));
  if (found) found(pointer);
}

static __inline__ void g1gc_unpin(const void* pointer) {
  G1GC_FIND_(void, g1gc_unpin, (const void*));
  if (found) found(pointer);
}

/* Like malloc, for a block whose contents keep nothing alive. It stays so under realloc. */
static __inline__ void* g1gc_malloc_unscanned(size_t size) {
  G1GC_FIND_(void*, g1gc_malloc_unscanned, (size_t));
  return found ? found(size) : malloc(size);
}

/* Refers to `pointer` without keeping its block alive. */
static __inline__ struct g1gc_weak g1gc_make_weak(void* pointer) {
  G1GC_FIND_(struct g1gc_weak, g1gc_make_weak, (void*));
  struct g1gc_weak weak = {0, 0};
  weak.disguised_target = 0 - (uintptr_t)pointer;
  return found ? found(pointer) : weak;
}

/* The pointer, or null once its block has been reclaimed or freed. Without the collector nothing
   sees a free, and it is always the pointer. */
static __inline__ void* g1gc_get_weak(struct g1gc_weak weak) {
  G1GC_FIND_(void*, g1gc_get_weak, (struct g1gc_weak));
  return found ? found(weak) : (void*)(0 - weak.disguised_target);
}

#undef G1GC_FIND_

#endif

/* NOLINTEND */

#endif
