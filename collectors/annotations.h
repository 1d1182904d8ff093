// Blocks that the program has told us more about.
#pragma once

#include <cstdint>
#include <span>

#include "base/lock.h"
#include "base/range.h"

namespace g1gc::collectors::annotations {

// Makes the heap report deaths here. Call before any block is annotated.
void listen();

// Guards all that is recorded about annotated blocks.
Lock& lock();

// Pins are counted, and end with their block. False if memory has run out.
[[nodiscard]] bool pin(uintptr_t address);
void unpin(uintptr_t address);

// In a pause: memory to scan as roots, read at once. While `holds_weak_targets`, weak references
// are strong. False if memory has run out.
[[nodiscard]] bool gather_held(bool holds_weak_targets, std::span<const Range>& held);

}  // namespace g1gc::collectors::annotations
