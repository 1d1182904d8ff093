// What the log, the statistics and the recording call things.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "base/option_table.h"
#include "base/options.h"
#include "base/parse.h"
#include "telemetry/events.h"

namespace g1gc::telemetry {

// The name at an enumerator's position.
template <class Enum, class... Names>
constexpr std::string_view pick(Enum value, Names... names) {
  return std::array{names...}[static_cast<size_t>(value)];
}

// The word by which `option` is set to `value`.
template <class Enum>
std::string_view choice_of(std::string_view option, Enum value) {
  std::string_view words = find_option(option)->words;
  for (int skipped = 0; skipped < static_cast<int>(value); ++skipped) take_until(words, ' ');
  std::string_view spellings = take_until(words, ' ');
  return take_until(spellings, '/');
}

inline std::string_view name_of(Mode mode) { return choice_of("G1GC_MODE", mode); }
inline std::string_view name_of(CollectorKind kind) { return choice_of("G1GC_COLLECTOR", kind); }
inline std::string_view name_of(BarrierKind kind) { return choice_of("G1GC_BARRIER", kind); }
inline std::string_view name_of(MarkingKind kind) { return choice_of("G1GC_MARKING", kind); }

constexpr std::string_view name_of(PauseKind kind) {
  return pick(kind, "young", "concurrent_start", "mixed", "remark", "full");
}

constexpr std::string_view name_of(Cause cause) {
  return pick(cause, "growth", "occupancy", "volume", "timer", "request", "limit", "stress");
}

constexpr std::string_view name_of(CyclePhase phase) {
  return pick(phase, "started", "marked", "swept", "aborted");
}

}  // namespace g1gc::telemetry
