// Weak references. Each block that has any gets a serial number, which its death takes away. A
// reference carries that number, so it needs no record of its own and never sees a later tenant.
//
// Reading one makes a pointer out of nothing. Pauses and card marking learn of it from the roots.
// A cycle that has stopped looking cannot, so from then until its verdict the gate is closed, and a
// reference gives out only a target that the cycle spares.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/range.h"

namespace g1gc::collectors::weak {

struct Reference {
  uintptr_t disguised_target = 0;  // Negated, which no scan takes for a pointer.
  uint64_t serial = 0;             // Zero if the target is not in the heap.
};

// For the program's threads. The reference is null if memory has run out.
Reference make(void* target);
void* get(Reference reference);

// In a pause.
void close_gate();

// Clears the references to the cycle's condemned blocks if it will reclaim them.
void open_gate(bool clears_condemned);

// In a pause: memory that points to every target, and the size of those.
Range target_list();
size_t target_bytes();

// For any block that dies. The caller holds the annotations lock.
void clear(Range block);

}  // namespace g1gc::collectors::weak
