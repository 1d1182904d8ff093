// The control groups of this process, in version 1 or 2 of the kernel's interface.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/function_ref.h"

namespace g1gc {

struct Cgroup {
  std::string_view directory;
  bool is_v2 = false;

  // The number in column `column` of a file of one line. Nothing for "max", -1 or no such file.
  std::optional<uint64_t> number(std::string_view file, int column = 0) const;

  // The number after `key` in a file of such pairs, or zero.
  uint64_t statistic(std::string_view file, std::string_view key) const;
};

// Visits the process's group for this controller, then each ancestor that is mounted. `root` comes
// before every path.
void for_each_cgroup(std::string_view root, std::string_view controller,
                     FunctionRef<void(const Cgroup&)> visit);

}  // namespace g1gc
