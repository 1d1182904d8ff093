#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <random>
#include <set>

#include "base/syscall.h"
#include "heap/address_space.h"
#include "heap/barrier.h"
#include "heap/heap.h"

namespace g1gc::heap {
namespace {

using Pages = std::set<size_t>;

class UffdBarrier : public testing::Test {
 protected:
  static constexpr size_t kPages = kRegionBytes / kPageBytes;

  void SetUp() override {
    barrier = open_uffd_barrier();
    if (barrier == nullptr) GTEST_SKIP() << "no userfaultfd";
    grow();
    std::memset(page(0), 1, kRegionBytes);
    ASSERT_EQ(harvest().size(), kPages);
  }

  void grow() {
    ASSERT_TRUE(extend_heap(1));
    region = {extent().end - kRegionBytes, extent().end};
    madvise(page(0), kRegionBytes, MADV_NOHUGEPAGE);
  }

  char* page(size_t index) const { return pointer_to<char>(region.begin + index * kPageBytes); }

  Pages harvest() {
    Pages pages;
    barrier->harvest(region, [&](Range run) {
      for (uintptr_t at = run.begin; at < run.end; at += kPageBytes)
        pages.insert((at - region.begin) / kPageBytes);
    });
    return pages;
  }

  Barrier* barrier = nullptr;
  Range region;
};

TEST_F(UffdBarrier, ReportsExactlyWhatWasWritten) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    Pages written;
    for (int count = 0; count < 4 * round; ++count)
      ++*page(*written.insert(random() % kPages).first);
    ASSERT_EQ(harvest(), written);
  }
}

TEST_F(UffdBarrier, SeesTheKernelWrite) {
  ASSERT_NE(getcwd(page(7), kPageBytes), nullptr);
  EXPECT_EQ(harvest(), Pages{7});
}

TEST_F(UffdBarrier, SeesTheFirstWriteToAnUntouchedOrDiscardedPage) {
  grow();
  EXPECT_EQ(harvest(), Pages{});
  *page(3) = 1;
  EXPECT_EQ(harvest(), Pages{3});
  ASSERT_EQ(madvise(page(3), kPageBytes, MADV_DONTNEED), 0);
  *page(3) = 2;
  EXPECT_EQ(harvest(), Pages{3});
}

TEST_F(UffdBarrier, WorksAcrossMappings) {
  ASSERT_EQ(madvise(page(5), kPageBytes, MADV_DONTDUMP), 0);
  *page(5) = *page(9) = 2;
  EXPECT_EQ(harvest(), (Pages{5, 9}));
}

TEST_F(UffdBarrier, ReportsPagesThatWereReplacedOrMoved) {
  ASSERT_EQ(mmap(page(2), kPageBytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
            page(2));
  *page(2) = 2;
  EXPECT_TRUE(harvest().contains(2));
  ASSERT_EQ(mremap(page(10), kPageBytes, kPageBytes, MREMAP_MAYMOVE | MREMAP_FIXED, page(20)),
            page(20));
  EXPECT_TRUE(harvest().contains(20));
  EXPECT_EQ(harvest(), Pages{});
}

TEST_F(UffdBarrier, ReportsEverythingAfterDisarmingClosingOrFailing) {
  barrier->disarm(region);
  EXPECT_EQ(harvest().size(), kPages);
  barrier->close();
  EXPECT_EQ(harvest().size(), kPages);
  sys::refuse(SYS_ioctl, EINVAL);
  EXPECT_EQ(harvest().size(), kPages);
  EXPECT_EQ(open_uffd_barrier(), nullptr);
}

}  // namespace
}  // namespace g1gc::heap
