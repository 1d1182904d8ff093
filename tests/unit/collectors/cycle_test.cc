#include "collectors/cycle.h"

#include <gtest/gtest.h>

#include <vector>

#include "collectors/generations.h"
#include "heap/thread_cache.h"
#include "scanner/tracer.h"
#include "tests/unit/heap/test_blocks.h"

namespace g1gc::collectors {
namespace {

constexpr size_t kBytes = 1000;

// A cycle has just begun over one span of tenured blocks. The pause has no roots.
class RunningCycle : public testing::Test {
 protected:
  void SetUp() override {
    workshop_.grace.end();
    blocks_.push_back(heap::new_block(kBytes));
    while (blocks_.size() < heap::span_around(blocks_[0]).blocks) {
      blocks_.push_back(heap::new_block(kBytes));
    }
    promote_all();
    ASSERT_TRUE(cycle_.start(pause_, MarkingKind::kCards, true));
  }

  void promote_all() {
    heap::ThreadCache::flush_current();
    Generations(workshop_).promote_all(pause_, {});
  }

  void reuse_first_slot() {
    for (size_t index = 0; index < blocks_.size() / 2; ++index) {
      heap::free_block(pointer_to(blocks_[index]));
    }
    ASSERT_EQ(heap::new_block(kBytes), blocks_.front());
  }

  void finish() {
    cycle_.remark(pause_, INT64_MAX);
    while (cycle_.phase() != Cycle::Phase::kFinished) cycle_.advance([] { return false; }, false);
  }

  Workshop workshop_;
  Pause pause_{workshop_, 0, telemetry::PauseKind::kYoung, telemetry::Cause::kRequest};
  Cycle cycle_{workshop_};
  std::vector<uintptr_t> blocks_;
};

TEST_F(RunningCycle, LeavesAYoungBlockInAReusedSlot) {
  reuse_first_slot();
  finish();
  EXPECT_FALSE(heap::find_block(blocks_.front()).empty());
  EXPECT_TRUE(heap::find_block(blocks_.back()).empty());
}

TEST_F(RunningCycle, SparesAPromotedBlockInAReusedSlot) {
  reuse_first_slot();
  promote_all();
  finish();
  EXPECT_FALSE(heap::find_block(blocks_.front()).empty());
  EXPECT_TRUE(heap::find_block(blocks_.back()).empty());
}

// A snapshot still sees the slot's former block, and must find what that held.
TEST_F(RunningCycle, StillTracesThroughASparedSlot) {
  reuse_first_slot();
  promote_all();
  heap::write_word(blocks_.front(), blocks_.back());
  scanner::Trace(scanner::Target::kCycle).run(workshop_.gang, 1, [&](scanner::Tracer& tracer) {
    tracer.scan(Range::of(blocks_.data(), sizeof(uintptr_t)));
  });
  finish();
  EXPECT_FALSE(heap::find_block(blocks_.back()).empty());
}

}  // namespace
}  // namespace g1gc::collectors
