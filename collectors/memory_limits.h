// How large the heap may get, by G1GC_HEAP_LIMIT and by what the cgroup has left.
#pragma once

#include <cstddef>
#include <cstdint>

namespace g1gc::collectors {

// Only the coordinator uses it.
class MemoryLimits {
 public:
  // Zero for no limit. Reads the cgroup's files again now and then.
  size_t heap_bytes();

  // As of that reading: there is no room for the pages that a snapshot would copy.
  bool is_short_of_memory() const { return is_short_of_memory_; }

 private:
  int64_t next_reading_ns_ = 0;
  size_t heap_bytes_ = 0;
  bool is_short_of_memory_ = false;
};

}  // namespace g1gc::collectors
