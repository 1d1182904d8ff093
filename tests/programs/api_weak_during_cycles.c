// Reading weak references at random moments never gives out a block that a cycle goes on to
// reclaim, or one whose children it does.
// env: G1GC_STRESS=1m G1GC_MAX_TENURING=1 G1GC_VERIFY=on
// env: G1GC_STRESS=1m G1GC_MARKING=snapshot
// env: G1GC_STRESS=2m G1GC_BARRIER=none
// env: G1GC_STRESS=1m G1GC_COLLECTOR=cms G1GC_MAX_TENURING=0
#include "api.h"

enum { ENTRIES = 4096, HELD = 256, CHILD_BYTES = 200, CYCLES = 8 };

static struct g1gc_weak entries[ENTRIES];
static struct {
  void** parent;
  unsigned seed;
} held[HELD];
static size_t hits, misses;

static void** look_up(unsigned index) {
  void** parent = g1gc_get_weak(entries[index]);
  if (parent) {
    hits++;
    return parent;
  }
  misses++;
  parent = allocate(sizeof *parent);
  *parent = make_block(CHILD_BYTES, index);
  entries[index] = g1gc_make_weak(parent);
  return parent;
}

int main(void) {
  uint64_t random = 1;
  for (size_t step = 0; step % 64 != 0 || read_stats().concurrent_collections < CYCLES; step++) {
    size_t slot = step % HELD;
    if (held[slot].parent) check_block(*held[slot].parent, CHILD_BYTES, held[slot].seed, "child");
    held[slot].seed = next_random(&random) % ENTRIES;
    held[slot].parent = look_up(held[slot].seed);
    litter(4 * KIB, 2, NULL);
  }
  REQUIRE(hits != 0 && misses > ENTRIES / 2);
  struct g1gc_stats stats = read_stats();
  REQUIRE(stats.reclaiming && stats.reclaimed_bytes != 0);
}
