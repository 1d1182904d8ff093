// A leak too slow to reach any other trigger is still found.
// env: G1GC_PERIOD_S=0.05 G1GC_GRACE=0
// env: G1GC_PERIOD_S=0.05 G1GC_GRACE=0 G1GC_BARRIER=none
#include "api.h"

int main(void) {
  for (uint64_t round = 1; round <= 3; round++) {
    uint64_t reclaimed = read_stats().reclaimed_bytes;
    while (read_stats().reclaimed_bytes == reclaimed) {
      REQUIRE(read_stats().allocated_bytes < 12 * MIB);
      litter(100, 4, NULL);
      usleep(1000);
    }
  }
}
