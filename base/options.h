// The settings that users give as G1GC_* variables.
#pragma once

#include <cstddef>
#include <cstdint>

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
  bool verify = false;
};

// Read from the environment on first use, which may come before libc has set `environ`.
const Options& options();

}  // namespace g1gc
