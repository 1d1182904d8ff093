// Merging saves memory, and is undone as the blocks die.
// env: G1GC_COMPACT=on G1GC_STRESS=64m
// env: G1GC_COMPACT=on G1GC_STRESS=64m G1GC_BARRIER=none
#include "merged.h"

static size_t committed_bytes(void) {
  struct g1gc_stats stats;
  g1gc_get_stats(&stats);
  return stats.committed_bytes;
}

int main(void) {
  scatter_survivors();
  size_t before = committed_bytes();
  g1gc_collect();
  REQUIRE(all_merges() > 256 && committed_bytes() + 16 * MIB < before);
  struct survivor* last = merged_survivor(0);
  fill_block(last->bytes, sizeof last->bytes, 5);
  for (unsigned i = 0; i < SURVIVORS; i++) {
    if (survivors[i] != last) free(survivors[i]);
    survivors[i] = NULL;
  }
  g1gc_collect();
  REQUIRE(!is_merged(last) && all_merges() < 16);  // Stray words may hold a few blocks.
  unsigned char zeros[SURVIVOR_BYTES] = {0};
  for (size_t i = 0; i < 32 * MIB / sizeof zeros; i++)
    REQUIRE(memcmp(opaque(calloc(1, sizeof zeros)), zeros, sizeof zeros) == 0);
  check_block(last->bytes, sizeof last->bytes, 5, "the last of its group");
}
