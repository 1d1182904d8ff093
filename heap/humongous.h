// Blocks too large for a size class. Each is a span of its own.
#pragma once

#include <cstddef>

#include "heap/tables.h"

namespace g1gc::heap {

enum class Fill : bool { kAny, kZero };

// Null when memory has run out.
void* allocate_humongous(size_t size, size_t alignment, Contents contents, Fill fill);

// Takes a block whose state was `former` and is now kCached. The caller is in a NoStop.
void free_humongous(Span& span, State former);

// Makes room for `size` bytes without moving the block, if that is possible.
bool resize_humongous(Span& span, size_t size);

// Carries the first `bytes` of one humongous block over to another, without touching pages that
// stay zero. The source's memory goes back to the system, and the caller must then free it.
void move_humongous(void* destination, void* source, size_t bytes);

}  // namespace g1gc::heap
