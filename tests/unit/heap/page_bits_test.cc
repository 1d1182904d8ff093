#include "heap/page_bits.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace g1gc::heap {
namespace {

// Random changes around the border between two pieces, against a plain vector.
TEST(PageBits, AgreesWithAModel) {
  constexpr size_t kPages = 600;
  constexpr uintptr_t kBase = address_map::kHeap.begin + 4 * kGiB - kPages / 2 * kPageBytes;
  const auto address = [](size_t page) { return kBase + page * kPageBytes; };
  static constinit PageBits bits;
  std::vector<bool> model(kPages);
  std::mt19937 random(1);
  for (int step = 0; step < 500; ++step) {
    const size_t first = random() % kPages;
    const size_t end = std::min<size_t>(kPages, first + 1 + random() % 150);
    const bool value = random() % 2 == 0;
    std::fill(model.begin() + first, model.begin() + end, value);
    if (value) {
      ASSERT_TRUE(bits.set({address(first), address(end)}));
    } else {
      bits.clear({address(first), address(end)});
    }
    ASSERT_EQ(bits.test(address(first)), value);

    std::vector<bool> seen(kPages, !value);
    uintptr_t previous_end = 0;
    bits.for_each_run({address(0), address(kPages)}, value, [&](Range run) {
      EXPECT_GT(run.begin, previous_end);
      previous_end = run.end;
      std::fill_n(seen.begin() + (run.begin - kBase) / kPageBytes, run.bytes() / kPageBytes, value);
    });
    ASSERT_EQ(seen, model);
  }
}

}  // namespace
}  // namespace g1gc::heap
