// What the library and the g1gc program agree on.
#pragma once

#include <string_view>

namespace g1gc::telemetry {

// Of the records in recordings, results and replies. Adding a key or an event does not change it.
inline constexpr int kRecordVersion = 1;

// The memory file in which g1gc gathers a state record from each process that it started.
inline constexpr const char* kResultsName = "g1gc-results";

// The memory file through which a running process is watched. Its first byte is a Request. The
// collector's thread writes a state record after it, and then sets it back to kNone.
inline constexpr const char* kChannelName = "g1gc-watch";

enum class Request : char { kNone = 0, kStatistics = 's', kCollect = 'c', kLeaks = 'l' };

// Whether a link in /proc/PID/fd leads to the memory file `name`.
constexpr bool is_memory_file(std::string_view link, std::string_view name) {
  constexpr std::string_view kPrefix = "/memfd:";
  if (!link.starts_with(kPrefix)) return false;
  link.remove_prefix(kPrefix.size());
  return link.starts_with(name);
}

}  // namespace g1gc::telemetry
