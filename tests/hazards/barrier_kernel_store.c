// A new block stays alive when the kernel writes its only pointer into an old block.
#include "hazard.h"

static const size_t slot_counts[] = {2, 25, 512, 5000, 500000};
static void** holders[COUNT(slot_counts)];

static NOINLINE void stash_through_pipe(void** slot, unsigned seed) {
  int ends[2];
  void* parcel = make_parcel(seed);
  REQUIRE(pipe(ends) == 0 && write(ends[1], &parcel, sizeof parcel) == sizeof parcel);
  REQUIRE(read(ends[0], slot, sizeof *slot) == sizeof *slot);
  REQUIRE(close(ends[0]) == 0 && close(ends[1]) == 0);
}

int main(void) {
  for (size_t i = 0; i < COUNT(holders); i++)
    holders[i] = make_pointer_block(slot_counts[i] * sizeof(void*));
  churn();
  for (size_t i = 0; i < COUNT(holders); i++)
    stash_through_pipe(&holders[i][slot_counts[i] / 2], i);
  churn();
  for (size_t i = 0; i < COUNT(holders); i++)
    check_parcel(holders[i][slot_counts[i] / 2], i, "read into an old block");
}
