// Memory to be scanned, cut into pieces that workers can share.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <span>

#include "base/page_vector.h"
#include "base/range.h"
#include "scanner/filter.h"

namespace g1gc::collectors {

class RangeWork {
 public:
  // False if memory has run out.
  [[nodiscard]] bool add(Range range) {
    bytes_ += range.bytes();
    for (; range.bytes() > kPieceBytes; range.begin += kPieceBytes - scanner::kOverlapBytes) {
      if (!pieces_.push_back({range.begin, range.begin + kPieceBytes})) return false;
    }
    return range.empty() || pieces_.push_back(range);
  }

  [[nodiscard]] bool add(std::span<const Range> ranges) {
    return std::ranges::all_of(ranges, [&](Range range) { return add(range); });
  }

  void clear() {
    pieces_.clear();
    bytes_ = 0;
    next_ = 0;
  }

  // From any worker. Null when none is left.
  Range* take() {
    size_t index = next_.load(std::memory_order_relaxed);
    while (index < pieces_.size() && !next_.compare_exchange_weak(index, index + 1)) {
    }
    return index < pieces_.size() ? &pieces_[index] : nullptr;
  }

  bool is_done() const { return next_ >= pieces_.size(); }
  size_t bytes() const { return bytes_; }
  std::span<Range> pieces() const { return pieces_; }

 private:
  static constexpr size_t kPieceBytes = 32 * kKiB;

  PageVector<Range> pieces_;
  size_t bytes_ = 0;
  std::atomic<size_t> next_{0};
};

}  // namespace g1gc::collectors
