#include "collectors/arming.h"

#include <gtest/gtest.h>

#include "base/clock.h"
#include "base/range_set.h"
#include "tests/unit/heap/test_blocks.h"

namespace g1gc::collectors {
namespace {

class RecordingBarrier final : public heap::Barrier {
 public:
  void harvest(Range pages, FunctionRef<void(Range)> /*on_written*/) override {
    ASSERT_TRUE(armed.add(pages));
  }
  void disarm(Range /*pages*/) override {}
  void before_reuse(Range /*pages*/) override {}
  void close() override {}
  BarrierKind kind() const override { return BarrierKind::kUffd; }

  RangeSet armed;
};

TEST(Arming, ReachesEveryScannedSpanInSlices) {
  const Range first = heap::find_block(heap::new_block(40 * kMiB));
  const Range unscanned = heap::find_block(heap::new_block(kMiB, heap::Contents::kUnscanned));
  const Range last = heap::find_block(heap::new_block(40 * kMiB));
  RecordingBarrier barrier;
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
