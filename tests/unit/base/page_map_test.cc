#include "base/page_map.h"

#include <gtest/gtest.h>

#include <map>

#include "base/syscall.h"

namespace g1gc {
namespace {

TEST(PageMap, AgreesWithAnOrderedMap) {
  PageMap<uint64_t> map;
  std::map<uint64_t, uint64_t> model;
  for (uint64_t step = 0; step < 200'000; ++step) {
    const uint64_t key = 1 + mix(step) % 4500;
    if (mix(~step) % 3 != 0) {
      ASSERT_TRUE(map.set(key, step));
      model[key] = step;
    } else {
      const auto node = model.extract(key);
      ASSERT_EQ(map.take(key), node ? std::optional(node.mapped()) : std::nullopt);
      ASSERT_EQ(map.find(key), nullptr);
    }
  }
  std::map<uint64_t, uint64_t> contents;
  map.for_each([&](uint64_t key, uint64_t value) { contents[key] = value; });
  EXPECT_EQ(contents, model);
}

TEST(PageMap, KeepsItsContentsWhenMemoryRunsOut) {
  PageMap<uint64_t> map;
  ASSERT_TRUE(map.set(1, 10));
  sys::refuse(SYS_mmap, ENOMEM);
  uint64_t key = 2;
  while (map.set(key, key)) ++key;
  sys::refuse(SYS_mmap, 0);
  EXPECT_EQ(map.find(key), nullptr);
  EXPECT_EQ(map.take(1), 10U);
}

}  // namespace
}  // namespace g1gc
