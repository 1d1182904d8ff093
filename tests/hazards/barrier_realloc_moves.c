// A large old table gets new pointers and is then moved by realloc, which may remap its pages.
#include "hazard.h"

enum { ROUNDS = 6 };
static void **table, *fences[ROUNDS];

int main(void) {
  size_t size = 2 * MIB;
  table = allocate_zeroed(size);
  churn();
  for (unsigned round = 0; round < ROUNDS; round++) {
    store_parcel(&table[round * PAGE], round);
    fences[round] = allocate(size);  // Discourages growth in place.
    REQUIRE((table = realloc(table, size += size / 2)) != NULL);
    scrub();
    churn_bytes(96 * MIB);
    for (unsigned earlier = 0; earlier <= round; earlier++)
      check_parcel(table[earlier * PAGE], earlier, "held by a table that moved");
  }
  opaque(fences);
}
