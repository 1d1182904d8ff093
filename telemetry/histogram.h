// Percentiles in constant space. Each power of two has 32 buckets, so a result is within 2%.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace g1gc::telemetry {

// One writer, any number of readers.
class Histogram {
 public:
  void add(uint64_t value) {
    ++buckets_[bucket_of(value)];
    total_ += value;
    if (value > max_) max_ = value;
    ++count_;
  }

  uint64_t count() const { return count_; }
  uint64_t total() const { return total_; }
  uint64_t max() const { return max_; }

  // The smallest value that `percent` of all do not exceed.
  uint64_t percentile(unsigned percent) const {
    const uint64_t count = count_;
    const uint64_t rank = (count * percent + 99) / 100;
    if (rank == count) return max();
    uint64_t seen = 0;
    for (size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
      seen += buckets_[bucket];
      if (seen >= rank) return std::min(middle_of(bucket), max());
    }
    return max();
  }

 private:
  static constexpr unsigned kStepBits = 5;
  static constexpr size_t kSteps = size_t{1} << kStepBits;

  static size_t bucket_of(uint64_t value) {
    const size_t shift = std::bit_width(value / (2 * kSteps));
    return shift * kSteps + (value >> shift);
  }

  static uint64_t middle_of(size_t bucket) {
    const size_t shift = std::max<size_t>(bucket / kSteps, 1) - 1;
    return ((bucket - shift * kSteps) << shift) + (uint64_t{1} << shift) / 2;
  }

  std::array<std::atomic<uint64_t>, (65 - kStepBits) * kSteps> buckets_{};
  std::atomic<uint64_t> count_{0};
  std::atomic<uint64_t> total_{0};
  std::atomic<uint64_t> max_{0};
};

}  // namespace g1gc::telemetry
