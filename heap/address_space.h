// Mapping the heap and its tables. Callers hold the heap lock.
#pragma once

#include <cstddef>

#include "heap/block_state.h"

namespace g1gc::heap {

// Appends free regions. False if the system refuses.
bool extend_heap(size_t regions);

// Unmaps the last regions, which are free, so that they stop counting against the program's limits.
void shorten_heap(size_t regions);

// States for a span of `blocks` blocks, all `initial` and followed by padding up to a whole number
// of cache lines. Null if memory has run out.
State* allocate_states(size_t blocks, State initial);
void free_states(State* states, size_t blocks);

// How much of the range at address_map::kStates is mapped.
size_t state_table_bytes();

size_t table_bytes();

}  // namespace g1gc::heap
