#include "base/lock.h"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

namespace g1gc {
namespace {

TEST(Lock, AdmitsOneThreadAtATime) {
  Lock lock(LockRank::kHeap);
  long count = 0;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int round = 0; round < 100'000; ++round) {
        const Locked locked(lock);
        ++count;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(count, 400'000);
}

TEST(Lock, PutsOffAStopUntilTheLastIsReleased) {
  static int stops = 0;
  Lock outer(LockRank::kHeap);
  Lock inner(LockRank::kLeaf);
  outer.lock();
  inner.lock();
  NoStop::defer([] { ++stops; });
  inner.unlock();
  EXPECT_EQ(stops, 0);
  outer.unlock();
  EXPECT_EQ(stops, 1);
  { const NoStop again; }
  EXPECT_EQ(stops, 1);
}

TEST(Lock, CatchesTheWrongOrderInCheckedBuilds) {
  if (!kChecked) GTEST_SKIP();
  Lock outer(LockRank::kHeap);
  Lock inner(LockRank::kLeaf);
  const Locked first(inner);
  EXPECT_DEATH(outer.lock(), "check failed");
}

TEST(Check, AbortsNamingTheCondition) {
  const int one = 1;
  EXPECT_EXIT(G1GC_CHECK(one == 2), testing::KilledBySignal(SIGABRT), "g1gc: .*one == 2");
}

}  // namespace
}  // namespace g1gc
