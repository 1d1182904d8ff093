#include "heap/huge_pages.h"

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "base/pagemap.h"
#include "heap/unit_pool.h"

namespace g1gc::heap {
namespace {

class HugePages : public testing::Test {
 protected:
  void SetUp() override {
    constexpr size_t kUnits = 8 * kRegionUnits;
    ASSERT_EQ(find_units(kUnits, kRegionBytes), 0);
    take_units(0, kUnits, Density::kDense);
    std::memset(pointer_to(region_range(0).begin), 1, kRegionBytes);
    ASSERT_EQ(region_at(0).page_size, PageSize::kHuge);
  }

  static void mend() {
    note_split(extent());
    start_mending();
    while (mend_huge_pages_step()) {
    }
  }
};

TEST_F(HugePages, ComeBackOnceWhatWasGivenBackIsInUseAgain) {
  give_units(1, 1, true);
  ASSERT_TRUE(discard_idle_step(0));
  mend();
  EXPECT_NE(region_at(0).page_size, PageSize::kHuge);
  take_units(1, 1, Density::kDense);
  mend();
  EXPECT_EQ(region_at(0).page_size, PageSize::kHuge);
}

TEST_F(HugePages, StayAwayFromSpansWithDiscardedPages) {
  keep_small_pages({unit_address(0), unit_address(0) + kPageBytes});
  give_units(1, 1, true);
  ASSERT_TRUE(discard_idle_step(0));
  take_units(1, 1, Density::kDense);
  mend();
  EXPECT_EQ(region_at(0).page_size, PageSize::kSmall);
}

TEST_F(HugePages, AreNotMendedByCopyingWhatAForkShares) {
  ASSERT_TRUE(pagemap::is_exclusive(region_range(0)));
  const pid_t worker = fork();
  if (worker == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;) pause();
  }
  ASSERT_GT(worker, 0);
  *pointer_to<volatile char>(region_range(0).begin) = 2;
  mend();
  EXPECT_FALSE(pagemap::is_exclusive(region_range(0)));
  kill(worker, SIGKILL);
  waitpid(worker, nullptr, 0);
}

}  // namespace
}  // namespace g1gc::heap
