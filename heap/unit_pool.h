// The units that belong to no span, and the memory behind them. Callers hold the heap lock.
//
// Low addresses and resident units go first, which keeps eden in cache and the top of the heap
// empty.
#pragma once

#include <cstddef>
#include <optional>

#include "base/lock.h"
#include "base/range.h"

namespace g1gc::heap {

class Barrier;

// Free memory that goes back only on request, or when the collector finds the program idle.
inline constexpr size_t kAlwaysKeptBytes = 64 * kMiB;

// Guards this pool, the spans and their lists.
inline constinit Lock heap_lock{LockRank::kHeap};

// Told before memory is reused. Changes only in pauses, or while there is no collector thread.
inline constinit Barrier* active_barrier = nullptr;

// Whether the memory will be used densely enough to deserve huge pages.
enum class Density : bool { kUnknown, kDense };

// Finds `count` free units at an address aligned to `alignment` bytes, growing the heap if need be.
std::optional<size_t> find_units(size_t count, size_t alignment);

// The same for a span that will probably die whole. It keeps such spans in regions of their own,
// which stay on huge pages, need no barrier and can be left out of a snapshot.
std::optional<size_t> find_transient_units(size_t count);

// Whether these particular units are free, or could be made so by growing the heap.
bool make_available(size_t first, size_t count);

// Of free units: those that hold the pointers of reclaimed blocks, and those that may not be zero.
bool is_stale(size_t unit);
bool is_resident(size_t unit);

void take_units(size_t first, size_t count, Density density);
void give_units(size_t first, size_t count, bool stale);

// Gives the memory behind these units back to the system. They may be free or about to be.
void discard_units(size_t first, size_t count);

// Gives back the highest region's worth of free memory beyond `kept_bytes`. False if there is none.
bool discard_idle_step(size_t kept_bytes);

// Gives back pages inside a span. False if the system refuses, as it does for locked pages.
bool discard_pages(Range pages);

// How much free memory the collector expects to be needed again soon.
void set_expected_reuse(size_t bytes);

size_t resident_bytes();
size_t peak_resident_bytes();
size_t idle_bytes();

}  // namespace g1gc::heap
