// The allocator for the library's own records of varying size. Its blocks lie in own_memory, so
// they are never roots. Any thread may call it, in a pause or under any other lock, and errno is
// left alone. It starts on first use.
#pragma once

#include <cstddef>

#include "base/lock.h"

namespace g1gc::metadata {

// Zeroed and aligned to 16 bytes, or null.
void* allocate(size_t bytes);

// Like realloc. On failure it returns null and leaves `block` as it was.
void* reallocate(void* block, size_t bytes);

// Accepts null.
void release(void* block);

// Hold it across a fork, after every other lock.
Lock& lock();

}  // namespace g1gc::metadata
