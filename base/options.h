// The settings that users give as G1GC_* variables. option_table.cc says what each one means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/range.h"

namespace g1gc {

enum class Mode : uint8_t { kCollect, kAudit, kOff };
enum class FreeMode : uint8_t { kHonor, kIgnore };
enum class CollectorKind : uint8_t { kG1, kCms, kParallel, kSerial };
enum class BarrierKind : uint8_t { kAuto, kUffd, kMprotect, kNone };
enum class MarkingKind : uint8_t { kAuto, kCards, kSnapshot };

// Zero stands for "none" or "adaptive".
struct Options {
  Mode mode = Mode::kCollect;
  FreeMode free = FreeMode::kHonor;
  CollectorKind collector = CollectorKind::kG1;
  BarrierKind barrier = BarrierKind::kAuto;
  MarkingKind marking = MarkingKind::kAuto;
  double pause_ms = 5;
  size_t growth_percent = 50;
  size_t heap_limit_bytes = 0;
  size_t ihop_percent = 45;
  size_t young_bytes = 0;
  size_t max_tenuring = 15;
  double period_s = 120;
  size_t grace_bytes = 32 * kMiB;
  size_t threads = 0;
  bool compact = false;
  size_t stress_bytes = 0;
  bool checking = false;  // For g1gc check: stress only flags, at a pace that real work can bear.
  bool verify = false;
  size_t sample_bytes = 0;
  bool watch = false;

  // As typed, but for surrounding blanks. In options() a NUL follows each that is not empty.
  std::string_view log_path;
  std::string_view stats_path;
  std::string_view profile_path;
  std::string_view record_path;
  std::string_view results_path;
  std::string_view excluded_programs;
};

// Read from the environment on first use, which may come before libc has set `environ`.
const Options& options();

// The settings of a program with this environment, which ends with a null, and these names. Prints
// a line for each fault. The result refers to the environment's strings.
Options read_options(const char* const* environment, std::span<const std::string_view> names);

}  // namespace g1gc
