// Blocks of every age point at younger ones and are never written again, so each is promoted while
// its target is still young.
#include "hazard.h"

enum { STEPS = 64, GAP = 5 };
static void** holders[STEPS];

int main(void) {
  for (unsigned step = 0; step < STEPS + GAP; step++) {
    if (step < STEPS) holders[step] = allocate_zeroed(3 * PAGE);
    if (step >= GAP) store_parcel(&holders[step - GAP][PAGE / 6], step - GAP);
    scrub();
    churn_bytes(12 * MIB);
  }
  churn();
  for (unsigned step = 0; step < STEPS; step++)
    check_parcel(holders[step][PAGE / 6], step, "held by a block promoted before it");
}
