// realloc keeps a block's contents, and the blocks that it points to, while it grows to 512 MiB and
// shrinks again.
#include "hazard.h"

int main(void) {
  size_t last_slots[64], steps = 0;
  void** array = NULL;
  for (size_t size = 16; size <= 512 * MIB; size *= 2, steps++) {
    REQUIRE((array = realloc(array, size)));
    last_slots[steps] = size / sizeof *array - 1;
    store_parcel(&array[last_slots[steps]], steps);
    litter_all_sizes(4 * MIB, NULL);
  }
  churn();

  while (steps--) {
    REQUIRE((array = realloc(array, (last_slots[steps] + 1) * sizeof *array)));
    check_parcel(array[last_slots[steps]], steps, "held in a resized array");
  }
  free(array);
}
