#include "base/machine.h"

#include <algorithm>

#include "base/cgroup.h"
#include "base/cpu_set.h"
#include "base/range.h"

namespace g1gc::machine {
namespace {

constexpr uint64_t kNoLimit = uint64_t{1} << 62;  // Version 1 reports "none" as nearly 2^63.

// Past memory.high the group is throttled, which is as good as a limit.
uint64_t limit_of(const Cgroup& group) {
  if (!group.is_v2) return group.number("memory.limit_in_bytes").value_or(kNoLimit);
  return std::min(group.number("memory.max").value_or(kNoLimit),
                  group.number("memory.high").value_or(kNoLimit));
}

uint64_t use_of(const Cgroup& group) {
  const uint64_t charged =
      group.number(group.is_v2 ? "memory.current" : "memory.usage_in_bytes").value_or(0);
  const uint64_t cache =
      group.statistic("memory.stat", group.is_v2 ? "inactive_file" : "total_inactive_file");
  return minus_or_zero(charged, cache);
}

size_t room_of(const MemoryLimit& memory) {
  return minus_or_zero(memory.limit_bytes, memory.used_bytes);
}

}  // namespace

size_t usable_cpus(std::string_view root) {
  uint64_t count = CpuSet::of_current_thread().count();
  for_each_cgroup(root, "cpu", [&](const Cgroup& group) {
    const auto quota = group.number(group.is_v2 ? "cpu.max" : "cpu.cfs_quota_us");
    if (!quota) return;
    const uint64_t period =
        (group.is_v2 ? group.number("cpu.max", 1) : group.number("cpu.cfs_period_us")).value_or(0);
    if (period != 0) count = std::min(count, (*quota - 1) / period + 1);
  });
  return std::max<size_t>(count, 1);
}

MemoryLimit memory_limit(std::string_view root) {
  MemoryLimit tightest;
  for_each_cgroup(root, "memory", [&](const Cgroup& group) {
    const uint64_t limit = limit_of(group);
    if (limit == 0 || limit >= kNoLimit) return;
    const MemoryLimit memory{limit, use_of(group)};
    if (tightest.limit_bytes == 0 || room_of(memory) < room_of(tightest)) tightest = memory;
  });
  return tightest;
}

}  // namespace g1gc::machine
