// calloc returns zeroes, also in memory that was dirtied and then freed or dropped.
// cflags: -fno-builtin
#include "hazard.h"

static void* dirty_from_calloc(size_t size) {
  unsigned char* block = calloc(size, 1);
  REQUIRE(block);
  for (size_t i = 0; i < size; i++)
    if (block[i]) fail("calloc(%zu, 1) has byte %#x at offset %zu", size, block[i], i);
  return memset(block, 0xee, size);
}

int main(void) {
  churn();
  for (int round = 0; round < 16; round++)
    for (size_t size = 1; size <= 2 * MIB; size += size / 4 + 1)
      for (size_t done = 0; done < 16 * KIB; done += size + 16) {
        free(dirty_from_calloc(size));
        dirty_from_calloc(size);
      }
}
