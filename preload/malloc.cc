// The malloc family, with glibc's behaviour at the edges.
#include <malloc.h>

#include <bit>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "heap/heap.h"
#include "heap/unit_pool.h"
#include "preload/allocate.h"
#include "preload/next.h"

namespace {

using g1gc::kPageBytes;
using namespace g1gc::preload;  // NOLINT(google-build-using-namespace)

void* refuse(int error) {
  errno = error;
  return nullptr;
}

struct mallinfo2 describe_heap() {
  // A thread's count lags by what it caches, and callers compare figures around their own calls.
  g1gc::heap::ThreadCache::flush_current();
  const g1gc::heap::Usage usage = g1gc::heap::usage();
  struct mallinfo2 info {};
  info.arena = std::max(usage.committed_bytes, usage.used_bytes);
  info.uordblks = usage.used_bytes;
  info.fordblks = info.arena - info.uordblks;
  info.keepcost = g1gc::heap::idle_bytes();
  return info;
}

}  // namespace

// The names of parameters are ours, and the reserved names of functions are glibc's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)

G1GC_WRAPPER __attribute__((aligned(64))) void* malloc(size_t size) noexcept {
  return allocate(size);
}
G1GC_WRAPPER __attribute__((aligned(64))) void free(void* block) noexcept { deallocate(block); }

G1GC_WRAPPER void* calloc(size_t count, size_t item_bytes) noexcept {
  size_t size = 0;
  if (__builtin_mul_overflow(count, item_bytes, &size)) return refuse(ENOMEM);
  if (void* block = allocate_fast(size)) return std::memset(block, 0, size);
  return allocate_slowly({.size = size, .fill = g1gc::heap::Fill::kZero},
                         __builtin_return_address(0));
}

G1GC_WRAPPER void* realloc(void* block, size_t size) noexcept { return reallocate(block, size); }

// Goes through the symbol, as glibc's does, in case the program has its own realloc.
G1GC_WRAPPER void* reallocarray(void* block, size_t count, size_t item_bytes) noexcept {
  size_t size = 0;
  return __builtin_mul_overflow(count, item_bytes, &size) ? refuse(ENOMEM) : realloc(block, size);
}

G1GC_WRAPPER void* memalign(size_t alignment, size_t size) noexcept {
  if (alignment > SIZE_MAX / 2 + 1) return refuse(EINVAL);
  return allocate_aligned(std::bit_ceil(alignment), size);
}

G1GC_WRAPPER int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
  if (alignment < sizeof(void*) || !std::has_single_bit(alignment)) return EINVAL;
  void* block = allocate_aligned(alignment, size);
  if (block == nullptr) return ENOMEM;
  *result = block;
  return 0;
}

G1GC_WRAPPER void* valloc(size_t size) noexcept { return allocate_aligned(kPageBytes, size); }

G1GC_WRAPPER void* pvalloc(size_t size) noexcept {
  if (size > SIZE_MAX - kPageBytes) return refuse(ENOMEM);
  return allocate_aligned(kPageBytes, g1gc::align_up(size, kPageBytes));
}

// Programs pass wrong sizes, so these are not trusted.
G1GC_WRAPPER void free_sized(void* block, size_t /*size*/) noexcept { free(block); }
G1GC_WRAPPER void free_aligned_sized(void* block, size_t /*alignment*/, size_t /*size*/) noexcept {
  free(block);
}

G1GC_WRAPPER size_t malloc_usable_size(void* block) noexcept {
  return g1gc::heap::usable_bytes(block);
}

G1GC_WRAPPER int malloc_trim(size_t kept_bytes) noexcept {
  g1gc::heap::ThreadCache::flush_current();
  for (int released = 0;; released = 1) {
    const g1gc::Locked locked(g1gc::heap::heap_lock);
    if (!g1gc::heap::discard_idle_step(kept_bytes)) return released;
  }
}

// The parameters tune glibc's arenas, which do not exist here.
G1GC_WRAPPER int mallopt(int /*parameter*/, int /*value*/) noexcept { return 1; }

G1GC_WRAPPER struct mallinfo2 mallinfo2() noexcept { return describe_heap(); }

G1GC_WRAPPER struct mallinfo mallinfo() noexcept {
  const struct mallinfo2 wide = describe_heap();
  struct mallinfo info {};
  info.arena = static_cast<int>(wide.arena);
  info.uordblks = static_cast<int>(wide.uordblks);
  info.fordblks = static_cast<int>(wide.fordblks);
  info.keepcost = static_cast<int>(wide.keepcost);
  return info;
}

G1GC_WRAPPER void malloc_stats() noexcept {
  const struct mallinfo2 info = describe_heap();
  fprintf(stderr, "Total (incl. mmap):\nsystem bytes     = %10zu\nin use bytes     = %10zu\n",
          info.arena, info.uordblks);
}

G1GC_WRAPPER int malloc_info(int flags, FILE* stream) noexcept {
  if (flags != 0) return EINVAL;
  const struct mallinfo2 info = describe_heap();
  fprintf(
      stream,
      "<malloc version=\"1\">\n<total type=\"rest\" count=\"0\" size=\"%zu\"/>\n"
      "<system type=\"current\" size=\"%zu\"/>\n<system type=\"max\" size=\"%zu\"/>\n</malloc>\n",
      info.fordblks, info.arena, g1gc::heap::peak_resident_bytes());
  return 0;
}

// Other names for the same functions.
asm(R"(
.macro g1gc_alias name, target
  .globl \name
  .type \name, @function
  .set \name, \target
.endm
g1gc_alias aligned_alloc, memalign
g1gc_alias cfree, free
g1gc_alias __libc_malloc, malloc
g1gc_alias __libc_free, free
g1gc_alias __libc_calloc, calloc
g1gc_alias __libc_realloc, realloc
g1gc_alias __libc_reallocarray, reallocarray
g1gc_alias __libc_memalign, memalign
g1gc_alias __libc_valloc, valloc
g1gc_alias __libc_pvalloc, pvalloc
g1gc_alias __libc_mallinfo, mallinfo
g1gc_alias __libc_mallopt, mallopt
)");

// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
