// A set of addresses, kept as sorted ranges that neither overlap nor touch.
#pragma once

#include <algorithm>

#include "base/page_vector.h"
#include "base/range.h"

namespace g1gc {

class RangeSet {
 public:
  // False, with nothing changed, when memory has run out. Cheapest in ascending order.
  [[nodiscard]] bool add(Range range) {
    if (range.empty()) return true;
    if (!ranges_.reserve(ranges_.size() + 1)) return false;
    Range* first = std::partition_point(ranges_.begin(), ranges_.end(),
                                        [&](Range other) { return other.end < range.begin; });
    Range* last = first;
    for (; last != ranges_.end() && last->begin <= range.end; ++last) range = range.hull(*last);
    const size_t count = ranges_.size() + 1 - (last - first);
    __builtin_memmove(first + 1, last, (ranges_.end() - last) * sizeof(Range));
    *first = range;
    return ranges_.resize(count);
  }

  bool overlaps(Range range) const {
    const Range* next = first_ending_after(range.begin);
    return next != end() && next->overlaps(range);
  }

  // Empty if there is none.
  Range range_containing(uintptr_t address) const {
    const Range* next = first_ending_after(address);
    return next != end() && next->contains(address) ? *next : Range{};
  }

  bool contains(uintptr_t address) const { return !range_containing(address).empty(); }

  // Calls `visit` for each part of `range` that is not in the set.
  template <class Visit>
  void for_each_gap(Range range, Visit visit) const {
    for (const Range* next = first_ending_after(range.begin);
         next != end() && next->begin < range.end; ++next) {
      if (range.begin < next->begin) visit(Range{range.begin, next->begin});
      range.begin = next->end;
    }
    if (!range.empty()) visit(range);
  }

  void clear() { ranges_.clear(); }
  bool empty() const { return ranges_.empty(); }
  const Range* begin() const { return ranges_.begin(); }
  const Range* end() const { return ranges_.end(); }

 private:
  const Range* first_ending_after(uintptr_t address) const {
    return std::partition_point(begin(), end(), [&](Range range) { return range.end <= address; });
  }

  PageVector<Range> ranges_;
};

}  // namespace g1gc
