// Predicts young pauses, and sizes eden and the tenuring threshold to fit the pause goal.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/options.h"
#include "collectors/policy/estimate.h"

namespace g1gc::policy {

struct YoungResult {
  size_t eden_bytes = 0;
  size_t surviving_eden_bytes = 0;
  size_t survivor_bytes = 0;  // That earlier pauses had left young.
  size_t surviving_survivor_bytes = 0;
  size_t written_cards = 0;  // Each cost the program a fault.
  int64_t fixed_ns = 0;      // What a smaller eden would not shorten: stopping, roots, the harvest.
  int64_t variable_ns = 0;
  int64_t program_ns = 0;  // Since the pause before, or zero.

  size_t dead_bytes() const {
    return eden_bytes + survivor_bytes - surviving_eden_bytes - surviving_survivor_bytes;
  }
};

class YoungPolicy {
 public:
  constexpr YoungPolicy() = default;
  explicit YoungPolicy(const Options& options);

  void record(const YoungResult& result);

  size_t eden_bytes(size_t old_bytes) const;
  unsigned tenuring_threshold() const { return threshold_; }
  double predict_ns(size_t eden_bytes) const;
  double goal_ns() const { return goal_ns_; }

 private:
  void adapt_threshold(const YoungResult& result);

  double goal_ns_ = 0;
  size_t fixed_eden_bytes_ = 0;
  unsigned max_threshold_ = 0;
  unsigned threshold_ = 0;
  Estimate fixed_ns_{0};
  Estimate ns_per_eden_byte_{0.2};
  Estimate program_bytes_per_ns_{0};
};

}  // namespace g1gc::policy
