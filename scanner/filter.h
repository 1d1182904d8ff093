// Finding the words that may point into the heap, at any byte offset and under any tag.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/range.h"

namespace g1gc::scanner {

// A word that has the heap's signature. It need not name a block, nor even lie within the heap.
//
//   63 ........ 47   46 ........ 0
//   tag              address
struct Candidate {
  static constexpr uint64_t kAddressMask = (uint64_t{1} << 47) - 1;

  uint64_t word;

  uintptr_t address() const { return word & kAddressMask; }
};

// A pointer is found if all of it lies in the range, so neighbouring ranges overlap by this much.
inline constexpr size_t kOverlapBytes = sizeof(uintptr_t) - 1;

// Reading a range may touch this many bytes from its start, however short it is.
inline constexpr size_t kFilterReadBytes = 32;

constexpr size_t max_candidates(size_t scanned_bytes) { return 2 * scanned_bytes + 2; }

// Writes the candidates in `ranges` to `out`, and returns their end. One that points into its own
// range may be left out. One that may lie an element before a block comes with a second for that
// block.
using Filter = Candidate* (*)(std::span<const Range> ranges, Candidate* out);

// The versions that this CPU can run, fastest first.
std::span<const Filter> supported_filters();

}  // namespace g1gc::scanner
