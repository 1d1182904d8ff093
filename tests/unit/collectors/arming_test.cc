#include "collectors/arming.h"

#include <gtest/gtest.h>

#include "base/clock.h"
#include "tests/unit/collectors/fake_barrier.h"
#include "tests/unit/heap/test_blocks.h"

namespace g1gc::collectors {
namespace {

TEST(Arming, ReachesEveryScannedSpanInSlices) {
  const Range first = heap::find_block(heap::new_block(40 * kMiB));
  const Range unscanned = heap::find_block(heap::new_block(kMiB, heap::Contents::kUnscanned));
  const Range last = heap::find_block(heap::new_block(40 * kMiB));
  FakeBarrier barrier;
  Arming arming;
  size_t slices = 1;
  while (!arming.advance(barrier, slices * Arming::kStepBytes, 0)) ++slices;
  EXPECT_GE(slices, 5);
  for (const Range block : {first, last}) {
    EXPECT_GE(barrier.armed.range_containing(block.begin).end, block.end);
  }
  EXPECT_FALSE(barrier.armed.overlaps(unscanned));

  barrier.armed.clear();
  EXPECT_TRUE(arming.advance(barrier, 0, 1000 * kNsPerSecond));
  EXPECT_TRUE(barrier.armed.overlaps(first));
}

}  // namespace
}  // namespace g1gc::collectors
