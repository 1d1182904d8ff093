// Pointers move between merged blocks while cycles mark, so a marker that saw later writes, or
// missed them, would lose some.
// env: G1GC_COMPACT=on G1GC_STRESS=16m
// env: G1GC_COMPACT=on G1GC_STRESS=16m G1GC_MARKING=snapshot
#include "merged.h"

enum { CARGO_BYTES = 48 };

static unsigned cargo_of[SURVIVORS];

int main(void) {
  merge_survivors();
  for (unsigned i = 0; i < SURVIVORS; i++)
    survivors[i]->link = make_block(CARGO_BYTES, cargo_of[i] = i);
  uint64_t random = 1;
  for (start_churn(); churning();) {
    size_t left = next_random(&random) % SURVIVORS, right = next_random(&random) % SURVIVORS;
    void* link = survivors[left]->link;
    unsigned cargo = cargo_of[left];
    survivors[left]->link = survivors[right]->link;
    cargo_of[left] = cargo_of[right];
    survivors[right]->link = link;
    cargo_of[right] = cargo;
  }
  finish_churn();
  for (unsigned i = 0; i < SURVIVORS; i++)
    check_block(survivors[i]->link, CARGO_BYTES, cargo_of[i], "moved between merged blocks");
  struct g1gc_stats stats;
  g1gc_get_stats(&stats);
  REQUIRE(stats.concurrent_collections != 0 && all_merges() != 0);
}
