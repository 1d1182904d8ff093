// Dropped small blocks are reclaimed, while a few that are kept among them survive.
#include "hazard.h"

static void* kept[256];
static unsigned kept_count;

static size_t leak(void) {
  size_t leaked = 0;
  for (size_t size = 16; size <= 512; size += 16) leaked += litter(size, 1024, NULL);
  if (kept_count < COUNT(kept)) {
    kept[kept_count] = make_block(64, kept_count);
    kept_count++;
  }
  return leaked;
}

int main(void) {
  expect_reclaimed(leak, "small blocks");
  for (unsigned i = 0; i < kept_count; i++) check_block(kept[i], 64, i, "kept among garbage");
}
