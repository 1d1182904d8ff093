// Allocating, resizing and freeing blocks of any size: everything behind the fast paths.
#pragma once

#include <cstddef>

#include "heap/heap.h"
#include "heap/humongous.h"

namespace g1gc::heap {

struct Request {
  size_t size = 0;
  size_t alignment = kGranuleBytes;  // A power of two.
  Contents contents = Contents::kScanned;
  Fill fill = Fill::kAny;
};

// Null when memory has run out.
void* allocate(const Request& request);

enum class FreeResult : uint8_t {
  kDone,
  kInvalid,        // No block starts here. It was counted and nothing changed.
  kHiddenPointer,  // The collector had taken the block for unreachable.
};

FreeResult free_block(void* block);

// What free_block would have said, for when only the collector reclaims.
FreeResult ignore_free(void* block);

// How much of the block that starts here the program may use, or zero if none does.
size_t usable_bytes(const void* block);

// For a block that is allocated.
Contents contents_of(const void* block);

// True if the block now holds `size` bytes, and without much waste.
bool resize_in_place(void* block, size_t size);

// For the sweeps.
void report_death(Range block, Death death);

}  // namespace g1gc::heap
