// A mapping whose address hint lies just beyond the heap is a root, and the heap can still grow.
// A block's pages can be replaced by a mapping, or locked, and are usable after it is freed.
#include "hazard.h"

#include <malloc.h>

enum { SIZE = MIB, READ_WRITE = PROT_READ | PROT_WRITE, FLAGS = MAP_PRIVATE | MAP_ANONYMOUS };

int main(void) {
  void** replaced = aligned_alloc(PAGE, SIZE);
  void** hinted = mmap((char*)replaced + 64 * MIB, SIZE, READ_WRITE, FLAGS, -1, 0);
  REQUIRE(hinted != MAP_FAILED);
  store_parcel(&hinted[1000], 1);
  char* large = allocate_zeroed(128 * MIB);
  free(large);

  REQUIRE(mmap(replaced, SIZE, READ_WRITE, FLAGS | MAP_FIXED, -1, 0) == replaced);
  store_parcel(&replaced[1000], 2);
  char* locked = make_block(SIZE, 3);
  REQUIRE(mlock(locked, SIZE) == 0 || errno == ENOMEM || errno == EPERM);
  churn();
  check_parcel(hinted[1000], 1, "held in a hinted mapping");
  check_parcel(replaced[1000], 2, "held in replaced pages");

  free(replaced);
  free(locked);
  malloc_trim(0);
  for (int round = 0; round < 8; round++) {
    const char* zeroed = opaque(calloc(1, SIZE));
    for (size_t i = 0; i < SIZE; i++) REQUIRE(zeroed[i] == 0);
  }
}
