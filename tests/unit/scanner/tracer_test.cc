#include "scanner/tracer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "tests/unit/heap/test_blocks.h"

namespace g1gc::scanner {
namespace {

using heap::new_block;
using heap::write_word;

constexpr uint64_t kTag = uint64_t{0x1ffff} << 47;

std::vector<uint64_t> filter_naively(Range range) {
  std::vector<uint64_t> words;
  for (uintptr_t place = range.begin; place + sizeof(uint64_t) <= range.end; ++place) {
    uint64_t word = 0;
    std::memcpy(&word, pointer_to(place), sizeof word);
    if ((word >> 40 & 0x7f) != address_map::kHeapSignature) continue;
    words.push_back(word);
    if (word % 16 >= 8) words.push_back(word + 8);
  }
  std::ranges::sort(words);
  return words;
}

TEST(Filter, EveryVersionAgreesWithANaiveOneAtEveryOffsetAndLength) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::array<uint8_t, 512> bytes{};
  for (uint8_t& byte : bytes) {
    byte = random() % 3 == 0 ? address_map::kHeapSignature | (random() & 0x80) : random();
  }
  std::vector<Candidate> candidates(max_candidates(bytes.size()));
  for (const Filter filter : supported_filters()) {
    for (size_t offset = 0; offset < 64; ++offset) {
      for (size_t length = 0; length < 300; ++length) {
        const Range range = Range::of(&bytes[offset], length);
        const Candidate* end = filter({&range, 1}, candidates.data());
        std::vector<uint64_t> words;
        for (const Candidate* next = candidates.data(); next != end; ++next) {
          words.push_back(next->word);
        }
        std::ranges::sort(words);
        ASSERT_EQ(words, filter_naively(range)) << offset << '+' << length;
      }
    }
  }
}

class Tracing : public testing::Test {
 protected:
  void trace_from(uintptr_t word, Target target = Target::kAll, size_t queue_limit = 0) {
    const std::array<uintptr_t, kFilterReadBytes> root{word};
    Trace trace(target);
    trace.limit_queue(queue_limit);
    trace.run(gang_, 1, [&](Tracer& tracer) { tracer.scan(Range::of(&root, sizeof root)); });
    trace.reset();
  }

  static bool marked(uintptr_t block) { return is_marked(Target::kAll, &heap::state_of(block)); }

 private:
  Gang gang_;
};

TEST_F(Tracing, FollowsEachFormOfPointer) {
  for (const uintptr_t offset : {0UL, 57UL, 96UL, -1UL, -8UL, kTag, kTag + 5}) {
    new_block(96);
    const uintptr_t block = new_block(96);
    trace_from(block - 9);
    ASSERT_FALSE(marked(block));
    trace_from(block + offset);
    EXPECT_TRUE(marked(block)) << offset;
  }
}

TEST_F(Tracing, ATaggedWordHoldsALargeBlockOnlyByItsFirstPage) {
  const uintptr_t block = new_block(kMiB);
  trace_from(kTag + block + kPageBytes);
  EXPECT_FALSE(marked(block));
  trace_from(kTag + block + kPageBytes - 16);
  EXPECT_TRUE(marked(block));
}

TEST_F(Tracing, FindsPointersAcrossTheCutsOfALargeBlock) {
  const uintptr_t holder = new_block(kMiB);
  std::vector<uintptr_t> targets;
  for (uintptr_t place = holder + 3; place + 8 <= holder + kMiB; place += 8) {
    write_word(place, targets.emplace_back(new_block(8)));
  }
  trace_from(holder);
  EXPECT_TRUE(std::ranges::all_of(targets, marked));
}

TEST_F(Tracing, StopsAtUnscannedBlocksAndAYoungTraceAtTenuredOnes) {
  const uintptr_t target = new_block(16);
  const uintptr_t unscanned = new_block(16, heap::Contents::kUnscanned);
  const uintptr_t tenured = new_block(16);
  heap::state_of(tenured) = heap::state::kTenured;
  write_word(unscanned, target);
  write_word(tenured, target);
  trace_from(unscanned);
  trace_from(tenured, Target::kYoung);
  EXPECT_TRUE(marked(unscanned));
  EXPECT_FALSE(marked(target));
  trace_from(tenured);
  EXPECT_TRUE(marked(target));
}

TEST_F(Tracing, LosesNothingWhenTheQueueOverflows) {
  constexpr size_t kWidth = 3'000;
  const uintptr_t garbage = new_block(16);
  std::vector<uintptr_t> leaves;
  // The last link of each level is followed first, so the others pile up.
  uintptr_t level = 0;
  for (int depth = 0; depth < 12; ++depth) {
    const uintptr_t above = new_block((kWidth + 1) * 8);
    for (size_t index = 0; index < kWidth; ++index) {
      const uintptr_t twig = new_block(16);
      write_word(twig, leaves.emplace_back(new_block(16)));
      write_word(above + index * 8, twig);
    }
    write_word(above + kWidth * 8, std::exchange(level, above));
  }
  trace_from(level, Target::kAll, 1);
  EXPECT_TRUE(std::ranges::all_of(leaves, marked));
  EXPECT_FALSE(marked(garbage));
}

}  // namespace
}  // namespace g1gc::scanner
