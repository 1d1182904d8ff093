// Blocks that were leaked or whose pointer was hidden, by the stack that allocated them.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/records.h"
#include "cli/symbolizer.h"

namespace g1gc::cli {

// The status of `leaks` and `check` when they find something; LeakSanitizer's.
inline constexpr int kFoundStatus = 23;

struct Finding {
  std::vector<Frame> stack;
  uint64_t blocks = 0;
  uint64_t bytes = 0;
  std::set<int> processes;
};

// From the profiles in state records, largest first. `kind` is "leaked" or "hidden".
std::vector<Finding> find_in(std::span<const Json> states, const std::string& kind);

// The mean distance between samples; 0 if there is no profile.
uint64_t sample_bytes_of(const Json& state);

// "make_node src/tree.c:12", or as much as is known.
std::string describe(const Frame& frame);

// Numbered frames, one a line, as far as main.
std::string describe(const std::vector<Frame>& stack);

Json to_json(std::span<const Finding> findings);

}  // namespace g1gc::cli
