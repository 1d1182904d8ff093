// Blocks that live through 64 MiB of further allocation, and so grow old, are reclaimed once they
// are dropped.
#include "hazard.h"

enum { SIZE = 512, WINDOW = 64 * MIB / SIZE };
static unsigned **window, serial;

static size_t leak(void) {
  unsigned** slot = &window[serial % WINDOW];
  if (*slot && **slot != serial - WINDOW)
    fail("block %u was overwritten while still in the window", serial - WINDOW);
  *slot = allocate_zeroed(SIZE);
  **slot = serial++;
  return SIZE;
}

int main(void) {
  window = allocate_zeroed(WINDOW * sizeof *window);
  expect_reclaimed(leak, "old blocks");
}
