// Sampled allocation stacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/function_ref.h"
#include "base/lock.h"
#include "base/range.h"
#include "heap/heap.h"

namespace g1gc::telemetry {

// The mean distance between samples. 0 when profiling is off, and 1 when every block is recorded.
size_t sample_interval_bytes();

// How many bytes the calling thread may allocate before the next sample: the allocation that
// exceeds them is sampled. SIZE_MAX when profiling is off.
size_t bytes_until_sample();

// On the allocating thread, with no lock held. Annotates the block.
void sample_allocation(void* block, size_t requested_bytes);

// For every annotated block, sampled or not.
void note_death(Range block, heap::Death death);

// An estimate for all blocks, sampled or not.
struct Amount {
  double blocks = 0;
  double bytes = 0;

  void operator+=(Amount more) {
    blocks += more.blocks;
    bytes += more.bytes;
  }
  uint64_t whole_blocks() const { return whole(blocks); }
  uint64_t whole_bytes() const { return whole(bytes); }

 private:
  static uint64_t whole(double value) { return (static_cast<uint64_t>(2 * value) + 1) / 2; }
};

// What became of the blocks that one stack allocated.
struct Site {
  std::span<const uintptr_t> stack;  // Return addresses, innermost first.
  Amount allocated;
  Amount live;
  Amount leaked;  // Reclaimed, or flagged as unreachable.
  Amount hidden;  // Freed by the program while flagged.
};

// `visit` runs under a lock.
void for_each_site(FunctionRef<void(const Site&)> visit);

// Sampled blocks that were still held after a collection, and that the program freed later.
uint64_t blocks_freed_after_collection();

// Held across a fork.
Lock& profile_lock();

// The child answers only for the leaks of blocks that it allocates. Others may look unreachable
// merely because their threads stayed behind.
void restart_profile_in_child();

}  // namespace g1gc::telemetry
