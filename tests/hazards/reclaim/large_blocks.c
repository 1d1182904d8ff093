// Dropped blocks of 64 KiB to 16 MiB are reclaimed, although their sizes never repeat.
#include "hazard.h"

static size_t leak(void) {
  static uint64_t random = 1;
  size_t scale = 64 * KIB << next_random(&random) % 8;
  return litter(scale + next_random(&random) % scale, 1, NULL);
}

int main(void) {
  void* volatile kept = make_block(4 * MIB, 1);
  expect_reclaimed(leak, "large blocks");
  check_block(kept, 4 * MIB, 1, "kept among garbage");
}
