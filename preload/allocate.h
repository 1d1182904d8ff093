// What malloc, new and their kin share.
#pragma once

#include <cstddef>

#include "base/compiler.h"
#include "heap/blocks.h"
#include "heap/thread_cache.h"

namespace g1gc::preload {

// Null, with errno set, when memory has run out.
void* allocate_slowly(const heap::Request& request, const void* caller = nullptr);
void* allocate_slowly(size_t size, const void* caller = nullptr);

void deallocate_slowly(void* block);

// Null when the slow path is needed.
G1GC_ALWAYS_INLINE void* allocate_fast(size_t size) {
  return heap::ThreadCache::try_allocate(size);
}

G1GC_ALWAYS_INLINE void* allocate(size_t size) {
  if (void* block = allocate_fast(size)) [[likely]] {
    return block;
  }
  return allocate_slowly(size, __builtin_return_address(0));
}

// `alignment` is a power of two.
G1GC_ALWAYS_INLINE void* allocate_aligned(size_t alignment, size_t size) {
  if (alignment <= heap::kGranuleBytes) return allocate(size);
  if (void* block = heap::ThreadCache::try_allocate_aligned(alignment, size)) [[likely]] {
    return block;
  }
  return allocate_slowly({.size = size, .alignment = alignment});
}

G1GC_ALWAYS_INLINE void deallocate(void* block) {
  if (!heap::ThreadCache::try_free(block) && block != nullptr) [[unlikely]] {
    deallocate_slowly(block);
  }
}

void* reallocate(void* block, size_t size);

}  // namespace g1gc::preload
