#include "collectors/mixed.h"

#include <gmock/gmock.h>

#include <array>
#include <set>
#include <vector>

#include "collectors/cycle.h"
#include "collectors/generations.h"
#include "heap/thread_cache.h"
#include "tests/unit/heap/test_blocks.h"

namespace g1gc::collectors {
namespace {

constexpr size_t kBlockBytes = 256;
constexpr std::array<size_t, 5> kLivePercent{50, 90, 10, 70, 30};
constexpr size_t kDenseRegion = 1;

size_t region_of(uintptr_t block) { return heap::unit_index(block) / heap::kRegionUnits; }

// Fills a region for each of kLivePercent, and has a cycle find that much of it alive.
void make_old_regions() {
  std::vector<uintptr_t> blocks(kLivePercent.size() * heap::kRegionBytes / kBlockBytes);
  for (uintptr_t& block : blocks) block = heap::new_block(kBlockBytes - 1);
  heap::ThreadCache::flush_current();

  Workshop workshop;
  workshop.grace.end();
  Pause pause(workshop, 0, telemetry::PauseKind::kYoung, telemetry::Cause::kRequest);
  Generations(workshop).promote_all(pause, {});
  Cycle cycle(workshop);
  ASSERT_TRUE(cycle.start(pause, MarkingKind::kCards, true));
  for (size_t index = 0; index < blocks.size(); ++index) {
    const bool lives = index % 10 * 10 < kLivePercent.at(region_of(blocks[index]));
    *heap::cycle_mark_of(&heap::state_of(blocks[index])) = lives ? heap::cycle_mark::kTraced : 0;
  }
  cycle.remark(pause, INT64_MAX);
  while (cycle.phase() != Cycle::Phase::kFinished) cycle.advance([] { return false; }, false);
}

std::set<size_t> regions_receiving(size_t bytes) {
  std::set<size_t> regions;
  for (size_t done = 0; done < bytes; done += kBlockBytes) {
    regions.insert(region_of(heap::new_block(kBlockBytes - 1)));
  }
  return regions;
}

TEST(MixedCollections, TakeRegionsGarbageFirst) {
  make_old_regions();
  MixedCollections mixed;
  mixed.rank(0);
  std::vector<size_t> order;
  while (mixed.has_candidates()) order.push_back(mixed.choose(0).front().index);
  EXPECT_THAT(order, testing::ElementsAre(2, 4, 0, 3));
}

TEST(MixedCollections, OpenWhatTheyChoseFirstAndNeverADenseRegion) {
  make_old_regions();
  MixedCollections mixed;
  mixed.rank(0);
  mixed.choose(0);
  while (mixed.open_next()) {
  }
  EXPECT_THAT(regions_receiving(heap::kRegionBytes * 8 / 10), testing::ElementsAre(2));
  mixed.choose_all();
  while (mixed.open_next()) {
  }
  const std::set<size_t> regions = regions_receiving(4 * heap::kRegionBytes);
  EXPECT_THAT(regions, testing::IsSupersetOf({0, 3, 4}));
  EXPECT_FALSE(regions.contains(kDenseRegion));
}

TEST(MixedCollections, AreNotAwaitedAtTheCostOfAGrowingHeap) {
  make_old_regions();
  MixedCollections mixed;
  mixed.rank(0);
  EXPECT_THAT(regions_receiving(2 * heap::kRegionBytes), testing::ElementsAre(0, 2, 3, 4));
}

}  // namespace
}  // namespace g1gc::collectors
