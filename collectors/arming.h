// Turning the userfaultfd barrier on takes about 12 ms per GiB of small pages. So that is done
// ahead of the pause, a slice for each step of allocation, and the pause arms only what is left.
#pragma once

#include <cstddef>
#include <cstdint>

#include "heap/barrier.h"

namespace g1gc::collectors {

class Arming {
 public:
  static constexpr size_t kStepBytes = kMiB;

  // Works for `slice_ns` per step that the heap has grown since the last call. True once it is
  // through, after which it starts over.
  bool advance(heap::Barrier& barrier, size_t used_bytes, int64_t slice_ns);

 private:
  size_t next_unit_ = 0;
  size_t used_bytes_ = 0;
};

}  // namespace g1gc::collectors
