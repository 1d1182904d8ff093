// Blocks on the real heap, with no collector behind it. Each test has a process, and so a heap, of
// its own.
#pragma once

#include <cstring>

#include "heap/blocks.h"
#include "heap/tables.h"

namespace g1gc::heap {

inline uintptr_t new_block(size_t size, Contents contents = Contents::kScanned) {
  return address_of(allocate({.size = size, .contents = contents, .fill = Fill::kZero}));
}

inline State& state_of(uintptr_t block) { return *find_slot(block).state; }
inline Span& span_around(uintptr_t block) { return *find_slot(block).span; }

inline void write_word(uintptr_t place, uintptr_t word) {
  std::memcpy(pointer_to(place), &word, sizeof word);
}

}  // namespace g1gc::heap
