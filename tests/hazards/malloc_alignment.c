// Every aligned entry point honours alignments up to 4 MiB, all of malloc_usable_size may be
// written, and such blocks survive collections.
// cflags: -fno-builtin
#include <malloc.h>
#include "hazard.h"

static void* blocks[512];
static size_t usable_sizes[COUNT(blocks)], block_count;

static void adopt(void* block, size_t size, size_t alignment, const char* entry_point) {
  if (!block || (uintptr_t)block % alignment || malloc_usable_size(block) < size)
    fail("%s: size %zu, alignment %zu gave %p", entry_point, size, alignment, block);
  usable_sizes[block_count] = malloc_usable_size(block);
  blocks[block_count] = fill_block(block, usable_sizes[block_count], block_count);
  block_count++;
}

int main(void) {
  void* block;
  for (size_t alignment = 8; alignment <= 4 * MIB; alignment *= 2) {
    const size_t sizes[] = {1, 200, alignment, alignment + 1};
    for (size_t i = 0; i < COUNT(sizes); i++) {
      REQUIRE(posix_memalign(&block, alignment, sizes[i]) == 0);
      adopt(block, sizes[i], alignment, "posix_memalign");
      adopt(memalign(alignment, sizes[i]), sizes[i], alignment, "memalign");
    }
    adopt(aligned_alloc(alignment, alignment), alignment, alignment, "aligned_alloc");
  }
  for (size_t size = 16; size <= MIB; size += size / 2) {
    adopt(malloc(size), size, 16, "malloc");
    adopt(valloc(size), size, PAGE, "valloc");
    adopt(pvalloc(size), (size + PAGE - 1) / PAGE * PAGE, PAGE, "pvalloc");
  }
  REQUIRE(posix_memalign(&block, 24, 100) == EINVAL && posix_memalign(&block, 4, 100) == EINVAL);
  REQUIRE(malloc_usable_size(NULL) == 0);

  churn();
  for (size_t i = 0; i < block_count; i++) {
    check_block(blocks[i], usable_sizes[i], i, "aligned block");
    free(blocks[i]);
  }
}
