#include "collectors/policy/young_policy.h"

#include <algorithm>

#include "base/clock.h"

namespace g1gc::policy {
namespace {

// A pause is planned to take this share of the goal; the rest absorbs noise.
constexpr double kPlannedShare = 0.7;

constexpr double kSmallestEdenBytes = kMiB;

// Beyond what the caches hold, a larger eden buys little and costs memory. These are for the
// default goal, and grow with it.
constexpr double kCacheSizedEdenBytes = 16 * kMiB;
constexpr double kLargestEdenBytes = 64 * kMiB;
constexpr double kOldBytesPerEdenByte = 32;
constexpr double kDefaultGoalNs = 5 * kNsPerMs;

// When the fixed part alone strains the goal, the program still runs this many times as long.
constexpr double kProgramNsPerFixedNs = 2;

}  // namespace

YoungPolicy::YoungPolicy(const Options& options)
    : goal_ns_(options.pause_ms * kNsPerMs),
      fixed_eden_bytes_(options.young_bytes),
      max_threshold_(static_cast<unsigned>(options.max_tenuring)),
      threshold_(std::min(max_threshold_, 1U)) {}

void YoungPolicy::record(const YoungResult& result) {
  fixed_ns_.add(real(result.fixed_ns));
  // A pause that came early, for a cycle's sake, says little about the cost of a byte.
  if (real(result.eden_bytes) < kSmallestEdenBytes / 2) return;
  ns_per_eden_byte_.add(ratio(result.variable_ns, result.eden_bytes));
  if (result.program_ns != 0)
    program_bytes_per_ns_.add(ratio(result.eden_bytes, result.program_ns));
  adapt_threshold(result);
}

// Keeping a survivor young costs a trace of it in each pause, and pays only if it dies meanwhile.
void YoungPolicy::adapt_threshold(const YoungResult& result) {
  const size_t traced = result.surviving_eden_bytes + result.surviving_survivor_bytes;
  const double survivors_ns =
      real(result.variable_ns) * ratio(result.surviving_survivor_bytes, traced);
  if (ratio(result.surviving_eden_bytes, result.eden_bytes) > 0.75) {
    threshold_ = 0;
  } else if (threshold_ == 0 || survivors_ns > goal_ns_ / 4 ||
             ratio(result.surviving_survivor_bytes, result.survivor_bytes) > 0.9) {
    // Not zero: whatever happened to be in use at each pause would tenure a span of eden.
    threshold_ = std::max(threshold_ / 2, 1U);
  } else if (result.survivor_bytes != 0) {
    ++threshold_;
  }
  threshold_ = std::min(threshold_, max_threshold_);
}

size_t YoungPolicy::eden_bytes(size_t old_bytes) const {
  if (fixed_eden_bytes_ != 0) return fixed_eden_bytes_;
  const double useful =
      std::clamp(real(old_bytes) / kOldBytesPerEdenByte, kCacheSizedEdenBytes, kLargestEdenBytes);
  const double most = useful * std::clamp(goal_ns_ / kDefaultGoalNs, 1.0, 16.0);
  const double within_goal =
      (kPlannedShare * goal_ns_ - fixed_ns_.high()) / std::max(ns_per_eden_byte_.high(), 1e-6);
  const double for_throughput =
      kProgramNsPerFixedNs * fixed_ns_.mean() * program_bytes_per_ns_.mean();
  return static_cast<size_t>(
      std::max({std::min(within_goal, most), std::min(for_throughput, kLargestEdenBytes),
                kSmallestEdenBytes}));
}

double YoungPolicy::predict_ns(size_t eden_bytes) const {
  return fixed_ns_.high() + ns_per_eden_byte_.high() * real(eden_bytes);
}

}  // namespace g1gc::policy
