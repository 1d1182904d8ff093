#include "base/range_set.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace g1gc {
namespace {

TEST(RangeSet, AgreesWithABitmap) {
  constexpr size_t kSize = 500;
  std::mt19937 random(1);
  const auto pick = [&](size_t max_bytes) {
    const size_t begin = random() % (kSize - max_bytes);
    return Range{begin, begin + random() % max_bytes};
  };
  RangeSet set;
  std::bitset<kSize> model;
  for (int round = 0; round < 100; ++round) {
    const Range added = pick(12);
    ASSERT_TRUE(set.add(added));
    for (size_t at = added.begin; at < added.end; ++at) model[at] = true;

    const Range asked = pick(60);
    std::bitset<kSize> gaps;
    set.for_each_gap(asked, [&](Range gap) {
      for (size_t at = gap.begin; at < gap.end; ++at) gaps[at] = true;
    });
    for (size_t at = 0; at < kSize; ++at) {
      ASSERT_EQ(set.contains(at), model[at]);
      ASSERT_EQ(gaps[at], asked.contains(at) && !model[at]);
    }
    ASSERT_EQ(set.overlaps(asked), gaps.count() != asked.bytes());
  }
  const auto touch = [](Range left, Range right) { return left.end >= right.begin; };
  EXPECT_EQ(std::adjacent_find(set.begin(), set.end(), touch), set.end());
}

}  // namespace
}  // namespace g1gc
