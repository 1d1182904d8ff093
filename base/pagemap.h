// Asking the kernel about pages, through /proc/PID/pagemap. For the collector's threads.
#pragma once

#include <cstdint>

#include "base/function_ref.h"
#include "base/range.h"

namespace g1gc::pagemap {

// The categories of PAGEMAP_SCAN, which came with Linux 6.7.
inline constexpr uint64_t kWatched = 1 << 0;  // In a mapping that a WriteWatch has enrolled.
inline constexpr uint64_t kWritten = 1 << 1;
inline constexpr uint64_t kFile = 1 << 2;  // Not a private copy.
inline constexpr uint64_t kPresent = 1 << 3;
inline constexpr uint64_t kSwapped = 1 << 4;
inline constexpr uint64_t kZero = 1 << 5;
inline constexpr uint64_t kGuard = 1 << 8;  // Linux 6.15

struct Query {
  uint64_t with = 0;
  uint64_t without = 0;
  uint64_t any_of = kPresent | kSwapped;
  bool arm = false;              // Clears kWritten on what is reported.
  bool must_be_watched = false;  // Fails, where a scan would pass over a mapping that is not.
};

// Reports the matching pages in ascending order. After a failure, any page may have been armed.
[[nodiscard]] bool scan(Range pages, const Query& query, FunctionRef<void(Range)> visit);

// For older kernels: reports the private pages that are present or swapped, at a cost that follows
// the size of the range.
[[nodiscard]] bool read_populated(Range pages, FunctionRef<void(Range)> visit);

// Whether none of these pages is swapped out or mapped by another process. False if unknown.
bool is_exclusive(Range pages);

// Opens the file if need be. That is refused once the process is not dumpable.
bool is_available();

// In a copy of the process that has inherited the descriptor, which still names the parent.
void close_in_copy();

}  // namespace g1gc::pagemap
