#include "heap/merge.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/syscall.h"
#include "heap/merge_search.h"
#include "heap/span_pool.h"
#include "heap/sweep.h"

namespace g1gc::heap {
namespace {

using Spans = std::vector<Span*>;

char* bytes_of(const Span& span, size_t slot) { return pointer_to<char>(span.block(slot).begin); }

// A span with tenured blocks in these slots, each filled with `fill`.
Span* make_span(const std::vector<size_t>& slots, char fill, size_t block_bytes = 128) {
  Span& span = *exchange_span(nullptr, class_for(block_bytes - 1));
  for (const size_t slot : slots) {
    span.states()[slot] = state::kEden;
    std::memset(bytes_of(span, slot), fill, span.block_bytes());
  }
  span.free_blocks -= static_cast<int32_t>(slots.size());
  return &span;
}

Spans age(const Spans& spans) {
  for (Span* span : spans) {
    return_span(*span);
    promote_span(*span);
  }
  return spans;
}

void free_slot(Span& span, size_t slot) {
  span.states()[slot] = state::kFree;
  count_freed(span, 1);
}

TEST(Merge, MembersShareMemoryAndKeepTheirBlocks) {
  const Spans spans = age({make_span({0, 511}, 'a'), make_span({1}, 'b')});
  ASSERT_EQ(merge_spans(spans, Sharing::kShared, nullptr), 2U);
  EXPECT_EQ(bytes_of(*spans[0], 511)[127], 'a');
  EXPECT_EQ(bytes_of(*spans[1], 1)[0], 'b');
  bytes_of(*spans[1], 1)[0] = 'c';
  EXPECT_EQ(bytes_of(*spans[0], 1)[0], 'c');
  EXPECT_EQ(merge_saved_bytes(), kUnitBytes);
  EXPECT_EQ(merge_mappings(), 3U);
  EXPECT_EQ(std::ranges::count(spans, exchange_span(nullptr, spans[0]->unit().bin)), 0);
}

TEST(Merge, LeavesOutWhatCollidesOrIsYoungOrOfAnotherSize) {
  Span* young = make_span({4}, 'y');
  Spans spans = age(
      {make_span({0}, 'a'), make_span({0, 1}, 'b'), make_span({2}, 'c'), make_span({3}, 'd', 256)});
  spans.push_back(young);
  EXPECT_EQ(merge_spans(spans, Sharing::kShared, nullptr), 2U);
  EXPECT_EQ(spans[2]->place, Span::Place::kMerged);
  EXPECT_EQ(bytes_of(*spans[1], 0)[0], 'b');
}

TEST(Merge, FailureLeavesTheSpansAsTheyWere) {
  const Spans spans = age({make_span({0}, 'a'), make_span({1}, 'b')});
  for (const long call : {SYS_memfd_create, SYS_pwrite64, SYS_mmap}) {
    sys::refuse(call, ENOMEM);
    EXPECT_EQ(merge_spans(spans, Sharing::kShared, nullptr), 0U);
    sys::refuse(call, 0);
    EXPECT_EQ(spans[0]->place, Span::Place::kListed);
    EXPECT_EQ(bytes_of(*spans[0], 0)[0], 'a');
    EXPECT_EQ(merge_mappings(), 0U);
  }
  EXPECT_EQ(merge_spans(spans, Sharing::kShared, nullptr), 2U);
}

TEST(Merge, UnsharingKeepsWritesApart) {
  const Spans spans = age({make_span({0}, 'a'), make_span({1}, 'b')});
  ASSERT_EQ(merge_spans(spans, Sharing::kShared, nullptr), 2U);
  bytes_of(*spans[0], 0)[0] = 'x';
  unshare_merges([] {});
  EXPECT_FALSE(has_shared_merges());
  EXPECT_EQ(bytes_of(*spans[0], 0)[0], 'x');
  bytes_of(*spans[0], 0)[0] = 'y';
  EXPECT_EQ(bytes_of(*spans[1], 0)[0], 'x');
}

TEST(Merge, IsUndoneAsBlocksDie) {
  const Spans spans = age({make_span({0}, 'a'), make_span({1}, 'b')});
  ASSERT_EQ(merge_spans(spans, Sharing::kShared, nullptr), 2U);
  EXPECT_FALSE(is_merged_in_vain(*spans[1]));
  free_slot(*spans[0], 0);
  release_empty_merges();
  EXPECT_EQ(spans[0]->place, Span::Place::kUnused);
  EXPECT_TRUE(is_merged_in_vain(*spans[1]));
  separate_span(*spans[1], nullptr);
  EXPECT_EQ(bytes_of(*spans[1], 1)[0], 'b');
  EXPECT_EQ(spans[1]->place, Span::Place::kListed);
  EXPECT_EQ(merge_mappings(), 0U);
}

TEST(MergeSearch, StartsFromTheSparsestAndOffersEachSpanOnce) {
  const Spans spans = age({make_span({0, 1, 2}, 'a'), make_span({0}, 'b'), make_span({1, 3}, 'c'),
                           make_span({7, 8}, 'd', 256)});
  MergeSearch search;
  for (const Span* span : spans) search.add(*span);
  search.start();
  std::vector<Spans> groups;
  while (!search.is_done()) {
    const std::span<Span* const> group = search.next_group();
    groups.emplace_back(group.begin(), group.end());
  }
  EXPECT_EQ(groups, (std::vector<Spans>{{spans[1], spans[2]}, {spans[0]}, {spans[3]}}));
}

}  // namespace
}  // namespace g1gc::heap
