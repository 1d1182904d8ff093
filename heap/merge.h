// Merged spans: several sparse spans whose blocks do not overlap, mapped onto one copy of them all.
//
// Nothing is lost, because each block lies at the same offset in the copy, no other member of its
// group has a block there, and a merged span gets no new blocks. The copy is made with the world
// stopped, and one system call swaps it in or changes nothing.
//
// The copies lie in memory files. Mapping one privately instead needs no copying and no pause:
// a write lands either before the swap, in the file, or after it, in a page of its own.
//
// Except where noted, only the coordinator calls these, and without the heap lock.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "base/own_memory.h"
#include "heap/barrier.h"
#include "heap/tables.h"

namespace g1gc::heap {

using own_memory::Sharing;

inline constexpr size_t kDeepestMerge = 32;

// Whether it has only tenured blocks, each too small to own a page. Any thread, with the heap lock.
bool is_mergeable(const Span& span);

// Whether it is merged and no longer gains by it, so that it should be merged anew or separated.
bool is_merged_in_vain(const Span& span);

// Before merging in a region. A huge page would keep its memory until all of it is unmapped.
void split_huge_page(size_t region);

// These two need the world stopped, and the kernel must not be writing to the spans. `watching` is
// the barrier, if it is on.

// Leaves out spans that are not mergeable or that collide. Returns how many it merged.
size_t merge_spans(std::span<Span* const> spans, Sharing sharing, Barrier* watching);

// Gives a merged span pages of its own, and opens it to allocation.
void separate_span(Span& span, Barrier* watching);

// Separates the merged spans whose blocks have all died.
void release_empty_merges();

// Makes every shared merge private, as far as the system allows. Sleepers on a process-shared futex
// know it by its place in the file, so `rouse` is run afterwards and may call wake_in_file().
void unshare_merges(FunctionRef<void()> rouse);
void wake_in_file(uintptr_t address);

// In the child of a fork, which has no other thread: copies whatever is still shared. Takes no
// lock.
void copy_shared_merges();

// Any thread may ask.
bool has_shared_merges();
size_t merge_saved_bytes();

// Shared merges are spread over files, and each merge sets the modification time of its own.
inline constexpr size_t kMergeFiles = 128;
std::optional<size_t> shared_file_of_unit(size_t unit);
int merge_file(size_t index);  // Its descriptor, or negative.

// An upper bound on the mappings that merged spans cost.
size_t merge_mappings();

}  // namespace g1gc::heap
