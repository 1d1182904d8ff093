#include "heap/merge_search.h"

#include <algorithm>
#include <tuple>

#include "heap/occupancy.h"
#include "heap/unit_pool.h"

namespace g1gc::heap {
namespace {

constexpr size_t kWideSearchWords = 256 * 1024;
constexpr size_t kNarrowSearchSpans = 64;

// Scattered blocks that are expected to collide this often all but never fit.
constexpr size_t kHopelessCollisions = 8;

}  // namespace

void MergeSearch::add(const Span& span) {
  const auto blocks = static_cast<uint16_t>(span.blocks - span.free_count());
  std::ignore =
      candidates_.push_back({static_cast<uint32_t>(span.index()), blocks, span.unit().bin, false});
}

void MergeSearch::start() {
  std::ranges::sort(candidates_, {}, [](const Candidate& candidate) {
    return std::tuple(candidate.bin, candidate.blocks, candidate.unit);
  });
  for (const Candidate& candidate : candidates_) {
    Queue& queue = queues_[candidate.bin];
    if (queue.end == 0) queue = {left_, left_, words_.size()};
    const Locked locked(heap_lock);
    const Span& span = span_at(candidate.unit);
    const Occupancy occupancy = is_mergeable(span) ? Occupancy(span) : Occupancy();
    if (!words_.append(occupancy.words(class_of_bin(candidate.bin).span_blocks))) return;
    queue.end = ++left_;
  }
}

size_t MergeSearch::sparsest_bin() const {
  size_t best = 0;
  size_t least_bytes = SIZE_MAX;
  for (size_t bin = 0; bin < kBinCount; ++bin) {
    if (queues_[bin].next == queues_[bin].end) continue;
    const size_t bytes =
        size_t{candidates_[queues_[bin].next].blocks} * class_of_bin(bin).block_bytes;
    if (bytes < least_bytes) std::tie(best, least_bytes) = std::tuple(bin, bytes);
  }
  return best;
}

std::span<Span* const> MergeSearch::next_group() {
  const size_t bin = sparsest_bin();
  Queue& queue = queues_[bin];
  const size_t slots = class_of_bin(bin).span_blocks;
  const size_t stride = Occupancy::word_count(slots);
  Occupancy taken;
  size_t size = 0;
  size_t blocks = 0;
  const std::span<Candidate> window(&candidates_[queue.next],
                                    std::min(queue.end - queue.next, kWideSearchWords / stride));
  const auto try_to_add = [&](size_t i) {
    if (window[i].is_taken || size == kDeepestMerge) return false;
    if (!taken.absorb({&words_[queue.word + i * stride], stride})) return false;
    window[i].is_taken = true;
    blocks += window[i].blocks;
    group_[size++] = &span_at(window[i].unit);
    return true;
  };
  const auto count_hopeful = [&](size_t count) -> size_t {
    const auto is_hopeful = [&](const Candidate& candidate) {
      return blocks * candidate.blocks <= kHopelessCollisions * slots;
    };
    return std::ranges::partition_point(window.first(count), is_hopeful) - window.begin();
  };
  try_to_add(0);
  for (size_t i = count_hopeful(window.size()); i != 0 && size != kDeepestMerge;) {
    if (try_to_add(--i)) i = count_hopeful(i);
  }
  // Blocks that lie in a pattern may fit against the odds.
  for (size_t i = 0; i < std::min(window.size(), kNarrowSearchSpans); ++i) try_to_add(i);
  for (; queue.next != queue.end && candidates_[queue.next].is_taken; ++queue.next) {
    queue.word += stride;
  }
  left_ -= size;
  return std::span(group_).first(size);
}

void MergeSearch::reset() {
  candidates_.release();
  words_.release();
  queues_ = {};
  left_ = 0;
}

}  // namespace g1gc::heap
