#include "base/own_memory.h"

#include <gtest/gtest.h>

#include <numeric>

#include "base/address_map.h"
#include "base/page_vector.h"
#include "base/syscall.h"

namespace g1gc {
namespace {

TEST(Range, RoundsToPagesInwardAndOutward) {
  const Range range{kPageBytes - 1, 3 * kPageBytes + 1};
  EXPECT_EQ(range.pages_touched(), (Range{0, 4 * kPageBytes}));
  EXPECT_EQ(range.pages_within(), (Range{kPageBytes, 3 * kPageBytes}));
  EXPECT_TRUE((Range{1, 2}.pages_within().empty()));
}

TEST(Range, LeavesOutItsEnd) {
  EXPECT_FALSE((Range{1, 5}.contains(5)));
  EXPECT_FALSE((Range{1, 5}.overlaps({5, 9})));
  EXPECT_EQ((Range{1, 5}.clipped_to({4, 9})), (Range{4, 5}));
}

TEST(OwnMemory, ClaimsAlignedAddressesOnce) {
  const uintptr_t first = own_memory::claim_addresses(1);
  const uintptr_t second = own_memory::claim_addresses(kMiB, kMiB);
  EXPECT_TRUE(address_map::kOurs.contains(first));
  EXPECT_EQ(second % kMiB, 0);
  EXPECT_GE(second, first + kPageBytes);
  EXPECT_GE(own_memory::claim_addresses(1), second + kMiB);
}

TEST(OwnMemory, NeverMapsOverWhatExists) {
  auto* page = static_cast<char*>(own_memory::map(kPageBytes));
  ASSERT_NE(page, nullptr);
  *page = 1;
  EXPECT_FALSE(own_memory::map_at(Range::of(page, kPageBytes)));
  EXPECT_EQ(*page, 1);
}

TEST(PageVector, KeepsItsItemsAsItGrows) {
  PageVector<long> numbers;
  for (long number = 1; number <= 10'000; ++number) ASSERT_TRUE(numbers.push_back(number));
  EXPECT_EQ(std::accumulate(numbers.begin(), numbers.end(), 0L), 50'005'000);
  numbers.release();
  EXPECT_TRUE(numbers.empty());
}

TEST(PageVector, ChangesNothingWhenMemoryRunsOut) {
  PageVector<char> letters;
  ASSERT_TRUE(letters.resize(kPageBytes));
  letters.back() = 'z';
  sys::refuse(SYS_mmap, ENOMEM);
  EXPECT_FALSE(letters.push_back('a'));
  sys::refuse(SYS_mmap, 0);
  EXPECT_EQ(letters.size(), kPageBytes);
  EXPECT_EQ(letters.back(), 'z');
}

}  // namespace
}  // namespace g1gc
