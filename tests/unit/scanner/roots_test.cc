#include "scanner/roots.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "base/address_map.h"
#include "base/compiler.h"
#include "base/page_vector.h"
#include "base/write_watch.h"
#include "scanner/fault_guard.h"
#include "scanner/lent.h"
#include "scanner/roots/tracking.h"
#include "tests/unit/scanner/coordinator.h"

namespace g1gc::scanner {
namespace {

char* map(size_t bytes, int flags = MAP_PRIVATE) {
  void* memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  G1GC_CHECK(memory != MAP_FAILED);
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return static_cast<char*>(memory);
}

// What one pause found.
class Found {
 public:
  // On the coordinator. `inspect` runs while the roots are readable.
  void gather(RootScope scope, bool track, FunctionRef<void()> inspect) {
    while (!stop_world()) {
    }
    RootSet set;
    roots_.clear();
    written_.clear();
    G1GC_CHECK(install_fault_handlers() && gather_roots(scope, track, set));
    G1GC_CHECK(roots_.append(set.roots) && written_.append(set.written));
    inspect();
    release_roots();
    resume_world();
  }

  void gather(RootScope scope, bool track) {
    gather(scope, track, [] {});
  }
  void gather_all() {
    on_coordinator([&] { gather(RootScope::kAll, false); });
  }

  const Root* root_of(const volatile void* word) const {
    const Root* root = std::find_if(roots_.begin(), roots_.end(),
                                    [&](const Root& one) { return holds(one.range, word); });
    return root == roots_.end() ? nullptr : root;
  }

  bool has(const volatile void* word) const { return root_of(word) != nullptr; }

  bool has_written(const void* word) const {
    return std::any_of(written_.begin(), written_.end(),
                       [&](Range range) { return holds(range, word); });
  }

  // Among our own records. Call while inspecting.
  bool has_lent(uintptr_t value) const {
    return std::any_of(roots_.begin(), roots_.end(), [&](const Root& root) {
      return address_map::kOurs.contains(root.range.begin) &&
             std::count(pointer_to<uintptr_t>(root.range.begin),
                        pointer_to<uintptr_t>(root.range.end), value) != 0;
    });
  }

 private:
  static bool holds(Range range, const volatile void* word) {
    return range.contains(address_of(word)) && range.contains(address_of(word) + 7);
  }

  PageVector<Root> roots_;
  PageVector<Range> written_;
};

enum class Kernel { kThis, kWithoutScan, kWithoutPagemap };

class RootsOn : public testing::TestWithParam<Kernel> {
 protected:
  void SetUp() override {
    if (GetParam() == Kernel::kWithoutScan) sys::refuse(SYS_ioctl, ENOTTY);
    if (GetParam() == Kernel::kWithoutPagemap) {
      static_cast<void>(!setuid(65534));
      prctl(PR_SET_DUMPABLE, 0);
    }
  }

  Found found;
};

INSTANTIATE_TEST_SUITE_P(Kernels, RootsOn,
                         testing::Values(Kernel::kThis, Kernel::kWithoutScan,
                                         Kernel::kWithoutPagemap));

TEST_P(RootsOn, WrittenPagesCountAndNeighboursComeAsOne) {
  char* memory = map(kGiB);
  char* straddling = memory + 100 * kMiB - 3;
  std::memset(straddling, 1, 8);
  found.gather_all();
  ASSERT_TRUE(found.has(straddling));
  EXPECT_TRUE(found.root_of(straddling)->inherited);
  if (GetParam() != Kernel::kWithoutPagemap) {
    EXPECT_EQ(found.root_of(straddling)->range.bytes(), 2 * kPageBytes);
  }
}

TEST_P(RootsOn, CodeAndUntouchedReservationsDoNotCount) {
  const void* reserved = mmap(nullptr, 1024 * kGiB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  found.gather_all();
  EXPECT_FALSE(found.has(reserved));
  EXPECT_FALSE(found.has(reinterpret_cast<void*>(&getpid)));
}

TEST_P(RootsOn, SharedPagesCountWhileAbsentOrReadOnly) {
  char* memory = map(kMiB, MAP_SHARED);
  memory[5000] = 1;
  ASSERT_EQ(madvise(memory, kMiB, MADV_DONTNEED), 0);
  ASSERT_EQ(mprotect(memory, kMiB, PROT_READ), 0);
  found.gather_all();
  ASSERT_TRUE(found.has(memory + 5000));
  EXPECT_FALSE(found.root_of(memory + 5000)->inherited);
}

TEST_P(RootsOn, ProtectedPagesAreReadableOnlyInThePause) {
  char* memory = map(3 * kPageBytes);
  char* hidden = memory + kPageBytes;
  std::memset(memory, 7, 3 * kPageBytes);
  ASSERT_EQ(mprotect(hidden, kPageBytes, PROT_NONE), 0);
  char seen = 0;
  on_coordinator([&] { found.gather(RootScope::kAll, false, [&] { seen = *hidden; }); });
  EXPECT_EQ(seen, 7);
  EXPECT_TRUE(found.has(hidden - 4));
  EXPECT_EQ(access(hidden, F_OK), -1);
  EXPECT_EQ(errno, EFAULT);
}

TEST_P(RootsOn, PagesPastTheEndOfAFileDoNotCount) {
  const int file = memfd_create("short", 0);
  ASSERT_EQ(ftruncate(file, kPageBytes), 0);
  auto* memory = static_cast<char*>(
      mmap(nullptr, 2 * kPageBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  found.gather_all();
  EXPECT_TRUE(found.has(memory));
  EXPECT_FALSE(found.has(memory + kPageBytes));
}

G1GC_NOINLINE uintptr_t leave_dead_frame() {
  std::array<char, 64 * kKiB> frame;
  explicit_bzero(frame.data(), frame.size());
  return address_of(frame.data());
}

TEST_P(RootsOn, DeadFramesDoNotCount) {
  const auto check = [&] {
    const volatile uintptr_t dead = leave_dead_frame();
    found.gather_all();
    EXPECT_TRUE(found.has(&dead));
    EXPECT_FALSE(found.has(pointer_to(dead)));
  };
  check();
  std::thread(check).join();
}

TEST(Roots, AStackIsNotCutWhileAnArrayInItServesAsOne) {
  static constinit Found found;
  const auto check = [] {
    std::array<char, 64 * kKiB> inner{};
    const uintptr_t below = leave_dead_frame();
    ucontext_t caller;
    ucontext_t coroutine;
    ASSERT_EQ(getcontext(&coroutine), 0);
    coroutine.uc_stack = {inner.data(), 0, inner.size()};
    coroutine.uc_link = &caller;
    makecontext(
        &coroutine, [] { found.gather_all(); }, 0);
    ASSERT_EQ(swapcontext(&caller, &coroutine), 0);
    EXPECT_TRUE(found.has(pointer_to(below)));
  };
  check();
  std::thread(check).join();
}

TEST_P(RootsOn, AnEndedThreadLeavesOnlyItsDescriptor) {
  const void* descriptor = nullptr;
  const void* frame = nullptr;
  std::thread([&] {
    descriptor = __builtin_thread_pointer();
    frame = __builtin_frame_address(0);
  }).join();
  found.gather_all();
  EXPECT_TRUE(found.has(descriptor));
  EXPECT_FALSE(found.has(frame));
}

TEST(Roots, APlacedLoanLastsUntilItIsReplaced) {
  constexpr uintptr_t kFirst = address_map::kHeap.begin;
  const auto place = [](uint64_t entry) {
    return LoanPlace{.borrower = Borrower::kEpoll, .entry = entry};
  };
  for (uint64_t entry = 0; entry < 1000; ++entry) lend(place(entry), kFirst + entry);
  for (uint64_t entry = 0; entry < 1000; entry += 2)
    EXPECT_EQ(lend(place(entry), 0), kFirst + entry);
  Found found;
  size_t wrong = 0;
  on_coordinator([&] {
    found.gather(RootScope::kAll, false, [&] {
      for (uint64_t entry = 0; entry < 1000; ++entry)
        wrong += found.has_lent(kFirst + entry) != (entry % 2 == 1);
    });
  });
  EXPECT_EQ(wrong, 0);
}

// Descriptors last as long as the coordinator, so each of these runs on it from start to end.
class TrackedRoots : public testing::Test {
 protected:
  static constexpr size_t kBytes = 4 * kMiB;

  void run(FunctionRef<void()> steps) {
    std::memset(memory, 1, kBytes);
    bool works = false;
    on_coordinator([&] {
      works = WriteWatch().works();
      if (!works) return;
      young();
      G1GC_CHECK(found.has(middle));
      young();
      G1GC_CHECK(found.has_written(middle) && !found.has(middle));
      steps();
    });
    if (!works) GTEST_SKIP() << "no userfaultfd";
  }

  void young() { found.gather(RootScope::kUntracked, true); }

  Found found;
  char* memory = map(kBytes);
  char* middle = memory + kBytes / 2;
};

TEST_F(TrackedRoots, OnlyChangesAreReportedWithTheirEdges) {
  run([&] {
    middle[0] = 2;
    young();
    G1GC_CHECK(found.has_written(middle - 7) && !found.has_written(middle - 8));
    young();
    G1GC_CHECK(!found.has_written(middle));
    found.gather(RootScope::kAll, true);
    G1GC_CHECK(found.has(middle) && found.root_of(middle)->tracked);
  });
}

TEST_F(TrackedRoots, AMovedMappingIsReadWhole) {
  char* destination = map(kBytes);
  run([&] {
    sys::call(SYS_mremap, memory, kBytes, kBytes, MREMAP_MAYMOVE | MREMAP_FIXED, destination);
    young();
    G1GC_CHECK(found.has(destination + kPageBytes));
    young();
    G1GC_CHECK(found.has_written(destination + kPageBytes));
  });
}

TEST_F(TrackedRoots, AProtectedPartIsReadInEveryPause) {
  run([&] {
    tracking::distrust(Range::of(middle, kMiB));
    sys::call(SYS_mprotect, middle, kMiB, PROT_NONE);
    for (int pause = 0; pause < 3; ++pause) {
      young();
      G1GC_CHECK(found.has(middle) && !found.has(memory + kPageBytes));
    }
  });
}

}  // namespace
}  // namespace g1gc::scanner
