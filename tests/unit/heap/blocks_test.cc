#include "heap/blocks.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "heap/sweep.h"
#include "heap/thread_cache.h"
#include "tests/unit/heap/test_blocks.h"

namespace g1gc::heap {
namespace {

TEST(SizeClasses, EachRequestGetsTheSmallestBlockWithASpareByte) {
  for (size_t size = 0; size < kMaxClassBytes; ++size) {
    const size_t index = class_for(size);
    ASSERT_GT(kSizeClasses[index].block_bytes, size);
    ASSERT_TRUE(index == 0 || kSizeClasses[index - 1].block_bytes <= size) << size;
  }
}

TEST(Blocks, AreFoundFromTheirFirstByteToOnePastTheirEnd) {
  for (size_t size = 0; size < 4 * kMiB; size += size / 4 + 1) {
    const uintptr_t block = new_block(size);
    ASSERT_EQ(find_block(block).begin, block);
    ASSERT_EQ(find_block(block + size).begin, block);
    ASSERT_EQ(free_block(pointer_to(block)), FreeResult::kDone);
    ASSERT_TRUE(find_block(block).empty());
    ASSERT_EQ(free_block(pointer_to(block)), FreeResult::kInvalid);
  }
}

TEST(Blocks, AreAlignedNeverOverlapAndAreAllAccountedFor) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::map<uintptr_t, size_t> sizes;
  for (int step = 0; step < 20'000; ++step) {
    const size_t size = random() % (size_t{2} << random() % 20);
    const size_t alignment = kGranuleBytes << (random() % 8 == 0 ? random() % 15 : 0);
    const uintptr_t block = address_of(allocate({.size = size, .alignment = alignment}));
    ASSERT_EQ(block % alignment, 0);
    const auto next = sizes.lower_bound(block);
    ASSERT_TRUE(next == sizes.end() || block + size < next->first);
    ASSERT_TRUE(next == sizes.begin() || std::prev(next)->first + std::prev(next)->second < block);
    if (next != sizes.end()) {
      ASSERT_EQ(free_block(pointer_to(next->first)), FreeResult::kDone);
      sizes.erase(next);
    }
    sizes[block] = size;
  }
  for (const auto& [block, size] : sizes) free_block(pointer_to(block));
  ThreadCache::flush_current();
  EXPECT_EQ(usage().used_bytes, 0);
}

TEST(Blocks, AHumongousOneGrowsAndShrinksInPlace) {
  void* block = pointer_to(new_block(kMiB));
  ASSERT_TRUE(resize_in_place(block, 8 * kMiB));
  EXPECT_EQ(find_block(address_of(block) + 8 * kMiB).begin, address_of(block));
  ASSERT_TRUE(resize_in_place(block, kMiB));
  EXPECT_TRUE(find_block(address_of(block) + 2 * kMiB).empty());
}

TEST(Sweep, AgesTheMarkedUntilTheThresholdAndReclaimsTheRest) {
  const uintptr_t kept = new_block(100);
  const uintptr_t dropped = new_block(100);
  for (unsigned age = 0; age <= 2; ++age) {
    ASSERT_TRUE(state::is_young(state_of(kept)));
    state_of(kept) |= state::kMarked;
    const SweepCounts counts = sweep_span(span_around(kept), {.tenuring_threshold = 2});
    EXPECT_EQ(counts.dead, age == 0 ? find_block(kept).bytes() : 0);
  }
  EXPECT_EQ(state_of(kept), state::kTenured);
  EXPECT_EQ(sweep_span(span_around(kept), {Generation::kYoung}).dead, 0);
  EXPECT_EQ(free_block(pointer_to(dropped)), FreeResult::kHiddenPointer);
}

TEST(Sweep, AFlagLastsUntilTheBlockIsReachedAgain) {
  const uintptr_t block = new_block(100);
  sweep_span(span_around(block), {Generation::kAll, Fate::kFlag});
  EXPECT_TRUE(is_flagged(block));
  state_of(block) |= state::kMarked;
  sweep_span(span_around(block), {Generation::kAll, Fate::kFlag});
  EXPECT_EQ(free_block(pointer_to(block)), FreeResult::kDone);
}

TEST(Sweep, AReclaimedSlotComesBackWithoutItsPointers) {
  const uintptr_t dead = new_block(100);
  write_word(dead, dead);
  sweep_span(span_around(dead), {});
  ThreadCache::flush_current();
  for (int tries = 0; address_of(allocate({.size = 100})) != dead; ++tries)
    ASSERT_LT(tries, 10'000);
  EXPECT_EQ(*pointer_to<uintptr_t>(dead), 0);
}

}  // namespace
}  // namespace g1gc::heap
