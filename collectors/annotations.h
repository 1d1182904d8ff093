// Blocks that the program has told us more about.
#pragma once

#include <span>

#include "base/lock.h"
#include "base/range.h"

namespace g1gc::collectors::annotations {

// Makes the heap report deaths here. Call before any block is annotated.
void listen();

// Guards all that is recorded about annotated blocks.
Lock& lock();

// In a pause: memory to scan as roots, read at once. While `holds_weak_targets`, weak references
// are strong. False if memory has run out.
[[nodiscard]] bool gather_held(bool holds_weak_targets, std::span<const Range>& held);

// From the moment when a cycle can no longer learn of new pointers to old blocks, until its verdict
// is known, a weak reference gives out only a target that the cycle spares. The first is called in
// a pause. The second clears the references to condemned blocks if the cycle will reclaim them.
void close_weak_gate();
void open_weak_gate(bool clears_condemned);

}  // namespace g1gc::collectors::annotations
