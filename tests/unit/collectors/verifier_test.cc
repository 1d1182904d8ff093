#include "collectors/verifier.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <sstream>

#include "collectors/cycle.h"
#include "collectors/generations.h"
#include "heap/thread_cache.h"
#include "tests/unit/collectors/fake_barrier.h"
#include "tests/unit/heap/test_blocks.h"
#include "tests/unit/scanner/coordinator.h"

namespace g1gc::collectors {
namespace {

using heap::new_block;
using heap::write_word;

// The pause has no roots, unless a test begins it.
class Verifier : public testing::Test {
 protected:
  void SetUp() override {
    setenv("G1GC_VERIFY", "on", 1);  // NOLINT(concurrency-mt-unsafe)
    ASSERT_TRUE(options().verify);
    workshop_.barrier = &barrier_;
    workshop_.grace.end();
    old_ = new_block(1000);
    other_old_ = new_block(2000);
    heap::ThreadCache::flush_current();
    generations_.promote_all(pause_, {0, true});
  }

  void collect_young(bool reports_writes) {
    barrier_.reports_writes = reports_writes;
    policy::YoungResult result;
    ASSERT_TRUE(generations_.collect_young(pause_, {8, true}, result));
  }

  std::string blaming(const char* collection, uintptr_t block, uintptr_t place) const {
    std::ostringstream pattern;
    pattern << std::hex << collection << " missed the [a-z]+ block 0x" << block << " .* word at 0x"
            << place << " in the tenured block 0x" << old_;
    return pattern.str();
  }

  FakeBarrier barrier_;
  Workshop workshop_;
  Generations generations_{workshop_};
  Pause pause_{workshop_, 0, telemetry::PauseKind::kYoung, telemetry::Cause::kRequest};
  uintptr_t old_ = 0;
  uintptr_t other_old_ = 0;
};

TEST_F(Verifier, CatchesADirtyCardThatIsIgnored) {
  const uintptr_t young = new_block(16);
  write_word(old_ + 3, young);
  EXPECT_DEATH(collect_young(false), blaming("young collection", young, old_ + 3));
  collect_young(true);
  EXPECT_FALSE(heap::find_block(young).empty());
}

TEST_F(Verifier, CatchesARememberedCardThatIsForgotten) {
  const uintptr_t young = new_block(16);
  write_word(old_, address_map::kHeapSignature);  // Ends a word that begins before the heap.
  write_word(old_ + 8, young);
  collect_young(true);
  collect_young(false);
  *heap::unit_cards(heap::unit_index(old_)) = 0;
  EXPECT_DEATH(collect_young(false), blaming("young collection", young, old_ + 8));
}

TEST_F(Verifier, DoesNotBlameADanglingPointerIntoAReusedSlot) {
  const uintptr_t slot = new_block(16);
  write_word(old_, slot);
  heap::free_block(pointer_to(slot));
  collect_young(true);
  ASSERT_EQ(new_block(16), slot);
  collect_young(false);
  EXPECT_TRUE(heap::find_block(slot).empty());
}

TEST_F(Verifier, DoesNotBlameOldDataThatTheHeapHasGrownInto) {
  constexpr uintptr_t kTag = uintptr_t{0xabcd} << 48;
  const uintptr_t far = heap::extent().end + 2 * kGiB;
  for (size_t unit = 0; unit < 100; ++unit) {
    write_word(old_ + unit * sizeof far, kTag | (far + (unit - 50) * heap::kUnitBytes));
  }
  collect_young(true);
  new_block(2 * kGiB - kMiB);
  uintptr_t block = 0;
  while (block < far) block = new_block(kMiB / 2);
  ASSERT_LT(block, far + 50 * heap::kUnitBytes);
  collect_young(false);
  EXPECT_TRUE(heap::find_block(block).empty());
}

TEST_F(Verifier, CatchesAFullTraceThatStopsShort) {
  write_word(old_, other_old_);
  heap::state_of(old_) |= heap::state::kMarked;
  EXPECT_DEATH(verifier::check_marks(pause_, scanner::Target::kAll),
               blaming("full collection", other_old_, old_));
}

TEST_F(Verifier, CatchesAStoreBehindTheMarkersBack) {
  Cycle cycle(workshop_);
  ASSERT_TRUE(cycle.start(pause_, MarkingKind::kCards, false));
  *heap::cycle_mark_of(&heap::state_of(old_)) = heap::cycle_mark::kTraced;
  write_word(old_, other_old_);
  EXPECT_DEATH(cycle.remark(pause_, INT64_MAX), blaming("concurrent cycle", other_old_, old_));
}

TEST_F(Verifier, CatchesASnapshotThatMissesWhatRootsLeadTo) {
  write_word(old_, other_old_);
  Cycle cycle(workshop_);
  ASSERT_TRUE(cycle.start(pause_, MarkingKind::kCards, false));
  scanner::on_coordinator([&] {
    if (pause_.begin(scanner::RootScope::kAll, false)) verifier::note_snapshot(pause_);
    pause_.end();
  });
  *heap::cycle_mark_of(&heap::state_of(old_)) = heap::cycle_mark::kTraced;
  EXPECT_DEATH(verifier::check_snapshot_marks(), blaming("snapshot", other_old_, old_));
  *heap::cycle_mark_of(&heap::state_of(other_old_)) = heap::cycle_mark::kTraced;
  verifier::check_snapshot_marks();
}

}  // namespace
}  // namespace g1gc::collectors
