// Sampled allocation stacks.
#pragma once

#include <cstddef>

#include "base/range.h"
#include "heap/heap.h"

namespace g1gc::telemetry {

// How many bytes the calling thread may allocate before the next sample: the allocation that
// exceeds them is sampled. SIZE_MAX when profiling is off.
size_t bytes_until_sample();

// On the allocating thread, with no lock held. Annotates the block.
void sample_allocation(void* block, size_t requested_bytes);

// For every annotated block, sampled or not.
void note_death(Range block, heap::Death death);

}  // namespace g1gc::telemetry
