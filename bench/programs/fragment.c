// fragment [PEAK_MIB] [KEEP_ONE_IN]: fills the heap with small blocks, drops all but a scattered
// few without freeing, then goes on with larger short-lived blocks. Reports the physical memory
// (PSS, which counts a page mapped twice once) that is held at the end.
#include "bench.h"

enum { SMALL = 120, LARGER = 2000 };

int main(int argc, char** argv) {
  size_t peak = number_arg(argc, argv, 1, 1024) << 20, count = peak / SMALL, kept = 0;
  long keep_one_in = number_arg(argc, argv, 2, 16);
  double start = now_ms();
  uint64_t seed = 1, **blocks = allocate(count * sizeof *blocks);
  for (size_t i = 0; i < count; i++) blocks[i] = memset(allocate(SMALL), 0, SMALL);
  for (size_t i = 0; i < count; i++) {
    uint64_t* block = blocks[i];
    blocks[i] = NULL;
    if (next_random(&seed) % keep_one_in) continue;
    *block = kept;
    blocks[kept++] = block;
  }
  blocks = realloc(blocks, kept * sizeof *blocks);
  require(blocks != NULL, "realloc");

  for (size_t i = 0; i < 32 * peak / LARGER; i++) memset(allocate(LARGER), 'x', LARGER);
  for (size_t i = 0; i < kept; i++) require(*blocks[i] == i, "kept block");
  printf("time_ms=%.0f live_mib=%zu end_mib=%.0f\n", now_ms() - start, kept * SMALL >> 20,
         proc_mib("/proc/self/smaps_rollup", "Pss:"));
}
