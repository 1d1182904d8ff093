// Garbage never counts against G1GC_HEAP_LIMIT. Live blocks do, and malloc then fails cleanly.
// env: G1GC_HEAP_LIMIT=32m
// env: G1GC_HEAP_LIMIT=32m G1GC_BARRIER=none
// env: G1GC_HEAP_LIMIT=32m G1GC_COLLECTOR=serial
#include "api.h"

enum { LIMIT = 32 << 20 };

static void* held[LIMIT / 1000 * 2];

static NOINLINE void fill_heap(size_t size) {
  size_t count = 0;
  uint64_t collections = read_stats().full_collections;
  for (; (held[count] = malloc(size)) != NULL; count++) REQUIRE(count * size <= LIMIT);
  REQUIRE(errno == ENOMEM && count * size >= LIMIT / 4 * 3);
  REQUIRE(read_stats().full_collections > collections);
  fill_block(held[0], size, 1);
  REQUIRE(realloc(opaque(held[0]), LIMIT / 2) == NULL);
  check_block(held[0], size, 1, "after a failed realloc");
  memset(held, 0, sizeof held);
}

int main(void) {
  REQUIRE(opaque(malloc(LIMIT + 1)) == NULL && errno == ENOMEM);
  for (size_t size = 1000; size <= MIB; size *= 32) {
    fill_heap(size);
    scrub();
    litter_all_sizes(2 * (size_t)LIMIT, NULL);
  }
  REQUIRE(read_stats().peak_committed_bytes < 3 * (size_t)LIMIT);
}
