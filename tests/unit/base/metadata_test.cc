#include "base/metadata.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <vector>

#include "base/address_map.h"
#include "base/service_thread.h"

namespace g1gc {
namespace {

bool is_filled(const void* block, size_t bytes, char value) {
  const auto* begin = static_cast<const char*>(block);
  return std::all_of(begin, begin + bytes, [&](char byte) { return byte == value; });
}

// Allocates, fills and releases blocks of many sizes. False if one was missing or not zeroed.
bool exercise() {
  for (size_t bytes = 0; bytes < 8 * kMiB; bytes = bytes * 2 + 1) {
    void* block = metadata::allocate(bytes);
    if (!address_map::kGeneral.contains(address_of(block)) || address_of(block) % 16 != 0 ||
        !is_filled(block, bytes, 0)) {
      return false;
    }
    std::memset(block, 1, bytes);
    metadata::release(block);
  }
  return true;
}

TEST(Metadata, HandsOutZeroedMemoryOfOurOwn) {
  EXPECT_TRUE(exercise());
  EXPECT_TRUE(exercise());
}

TEST(Metadata, KeepsContentsWhenResizing) {
  void* block = std::memset(metadata::reallocate(nullptr, 100), 7, 100);
  block = metadata::reallocate(block, kMiB);
  EXPECT_TRUE(is_filled(block, 100, 7));
  errno = EDOM;
  EXPECT_EQ(metadata::reallocate(block, SIZE_MAX / 2), nullptr);
  EXPECT_EQ(errno, EDOM);
  EXPECT_TRUE(is_filled(block, 100, 7));
  metadata::release(block);
}

TEST(Metadata, RecoversWhenMappingFailed) {
  sys::refuse(SYS_mmap, ENOMEM);
  EXPECT_EQ(metadata::allocate(kGiB), nullptr);
  sys::refuse(SYS_mmap, 0);
  EXPECT_TRUE(exercise());
}

TEST(Metadata, ZeroesMemoryThatCannotBeReturned) {
  sys::refuse(SYS_madvise, EINVAL);
  EXPECT_TRUE(exercise());
  EXPECT_TRUE(exercise());
  sys::refuse(SYS_madvise, 0);
}

TEST(Metadata, ServesThreadsAtOnce) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread([] { EXPECT_TRUE(exercise()); });
}

TEST(Metadata, KeepsNoLinkToAThreadThatEnded) {
  for (int round = 0; round < 3; ++round) {
    void* stack = mmap(nullptr, kMiB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, kMiB);
    pthread_t thread{};
    const auto routine = [](void*) { return metadata::allocate(1); };
    ASSERT_EQ(pthread_create(&thread, &attributes, routine, nullptr), 0);
    pthread_join(thread, nullptr);
    mprotect(stack, kMiB, PROT_NONE);
  }
  EXPECT_TRUE(exercise());
}

TEST(Metadata, ServesAServiceThread) {
  static ServiceThread thread;
  static bool passed = false;
  ASSERT_TRUE(thread.start([](void*) { passed = metadata::allocate(64) != nullptr; }, nullptr));
  thread.join();
  EXPECT_TRUE(passed);
}

}  // namespace
}  // namespace g1gc
