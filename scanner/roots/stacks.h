// The parts of stacks that hold only dead frames, which would keep garbage alive.
#pragma once

#include <cstdint>
#include <span>

#include "base/range.h"
#include "base/range_set.h"
#include "scanner/world.h"

namespace g1gc::scanner {

// In the child of a fork. The stacks of the threads that it lost may hold data that it uses.
void note_threads_lost();

// Each of these adds to `dead`. `populated` are the private pages that have been written. Stacks
// stay whole once `frame_budget` frames have been walked.
void find_dead_frames(std::span<const StoppedThread> threads, const RangeSet& populated,
                      size_t frame_budget, RangeSet& dead);

// Looks at a page, which may fault, for the top of a stack that libc keeps for reuse.
void find_ended_thread(uintptr_t page, RangeSet& dead);

}  // namespace g1gc::scanner
