// Everything outside the heap that may hold a pointer into it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/function_ref.h"
#include "base/range.h"

namespace g1gc::scanner {

// A pointer counts if all 8 of its bytes lie in one root, so neighbouring pages come as one range.
struct Root {
  Range range;
  // A copy of the process holds the same bytes, readable, so a snapshot may scan it later.
  bool inherited = false;
  // Later writes to it will show in `written`, so it may be scanned while the program runs.
  bool tracked = false;
};

enum class RootScope : uint8_t {
  kAll,
  kUntracked,  // Leaves out tracked roots, whose changes are in `written`.
};

struct RootSet {
  std::span<const Root> roots;
  // Parts of tracked roots written since the last gathering, with the 7 bytes on either side.
  std::span<const Range> written;
  // Set when gathering has failed and always will: the reason to stop reclaiming.
  std::string_view obstacle;
};

// With the world stopped, on the coordinating thread. False if the roots cannot all be listed.
// Roots that the program has made unreadable, within the heap too, stay readable until
// release_roots(). `track` asks for large private mappings to be tracked from now on, where
// userfaultfd allows; without it, tracking ends and no root is reported as tracked.
[[nodiscard]] bool gather_roots(RootScope scope, bool track, RootSet& result);

// Before the world resumes, whether or not gathering succeeded.
void release_roots();

// On the coordinating thread, before the program gives up its rights or its view of /proc.
void open_root_sources();

// Calls `visit` for the parts of `pages` that may be other than zero. Any service thread.
void for_each_populated(Range pages, FunctionRef<void(Range)> visit);

}  // namespace g1gc::scanner
