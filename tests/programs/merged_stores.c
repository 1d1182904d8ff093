// Merged blocks hold the only pointers to new ones, and are written after quiet pauses too.
// env: G1GC_COMPACT=on G1GC_STRESS=64m
// env: G1GC_COMPACT=on G1GC_STRESS=64m G1GC_VERIFY=on
// env: G1GC_COMPACT=on G1GC_STRESS=64m G1GC_BARRIER=mprotect
// env: G1GC_COMPACT=on G1GC_STRESS=64m G1GC_BARRIER=none
// env: G1GC_COMPACT=on G1GC_STRESS=64m G1GC_MARKING=snapshot
// env: G1GC_COMPACT=on G1GC_STRESS=64m G1GC_COLLECTOR=serial
#include "merged.h"

enum { ROUNDS = 4, STRIDE = 509 };

int main(void) {
  merge_survivors();
  for (unsigned round = 0; round < ROUNDS; round++) {
    for (unsigned i = round; i < SURVIVORS; i += STRIDE) store_parcel(&survivors[i]->link, i);
    scrub();
    churn_bytes(128 * MIB);
  }
  for (unsigned round = 0; round < ROUNDS; round++)
    for (unsigned i = round; i < SURVIVORS; i += STRIDE)
      check_parcel(survivors[i]->link, i, "held by a merged block");
  check_survivors(0, "at the end");
  REQUIRE(all_merges() != 0);
}
