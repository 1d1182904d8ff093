// The holes that a cycle leaves in old regions, and their return to use.
//
// Giving pages back loses nothing: it takes only those that lie wholly within vacant slots of a
// withheld span, which nobody can fill while the heap lock is held.
#pragma once

#include <cstddef>

#include "heap/tables.h"

namespace g1gc::heap {

// Of the withheld spans that begin in a region.
struct RegionHoles {
  size_t free_bytes = 0;
  size_t live_bytes = 0;
};

// These take the heap lock themselves.

RegionHoles measure_holes(size_t region);

// Gives the system those pages of the region's withheld spans that hold no block.
void return_empty_pages(size_t region);

// Opens the region's withheld spans to allocation.
void offer_holes(size_t region);

// Leaves them closed, since allocation in a dense region would only dirty cards.
void pass_over_holes(size_t region);

}  // namespace g1gc::heap
