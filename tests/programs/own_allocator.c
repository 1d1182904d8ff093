// A program defines malloc and free but not memalign, so blocks of two allocators meet. It also
// wraps calls that an allocator might make while it starts, with versions that allocate.
#include "hazard.h"

#include <malloc.h>
#include <sys/syscall.h>

void __libc_free(void* block);

static _Alignas(16) char arena[MIB];
static size_t used;

void* malloc(size_t size) {
  size_t start = __atomic_fetch_add(&used, (size + 31) & ~(size_t)15, __ATOMIC_RELAXED);
  return start + size <= sizeof arena ? arena + start : NULL;
}

void free(void* block) { __libc_free(block); }

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  free(opaque(memalign(64, 64)));
  return (void*)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}

static NOINLINE void hold(void** slot) { *slot = fill_block(memalign(64, 1000), 1000, 1); }

int main(void) {
  void** own = allocate(64);
  hold(own);
  scrub();
  for (int i = 0; i < 400000; i++) memset(opaque(memalign(64, 1000)), 0xdd, 1000);
  REQUIRE(peak_rss_bytes() < 224 * MIB);
  check_block(*own, 1000, 1, "held by the program's own allocator");
  free(*own);
  free(own);
}
