// How much of the machine this process may use. These functions read /proc and /sys, so call them
// on a service thread, whose descriptors the program cannot see. What cannot be read sets no limit.
#pragma once

#include <cstddef>
#include <string_view>

namespace g1gc::machine {

// By affinity and by the cgroup's CPU limit, rounded up. At least 1. Tests give another `root`.
size_t usable_cpus(std::string_view root = "");

struct MemoryLimit {
  size_t limit_bytes = 0;  // Zero if there is none.
  size_t used_bytes = 0;   // By the whole cgroup, less the file cache that the kernel can drop.
};

// Of the process's cgroup and its ancestors, the one with the least room left. It reads the mount
// table and a few small files, so ask about once a collection.
MemoryLimit memory_limit(std::string_view root = "");

}  // namespace g1gc::machine
