// Running a seccomp filter ourselves, on a call whose arguments are known only in part.
#pragma once

#include <linux/filter.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace g1gc {

struct CallPattern {
  long number = 0;
  std::array<std::optional<uint64_t>, 6> arguments{};
};

enum class Verdict : uint8_t { kAllowed, kFails, kPunished };

// The worst that the filter may do to a call of this pattern. When in doubt, kPunished.
Verdict judge(std::span<const sock_filter> filter, const CallPattern& call);

}  // namespace g1gc
