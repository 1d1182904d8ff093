// Finding spans that fit together, sparsest first.
//
// Each group starts from the sparsest span that is left and takes the others of its bin that do not
// collide, fullest first, which keeps sparse ones for the last and hardest place. A fourth member
// fits once in a thousand tries, so the tries are cheap and many.
// The program runs between groups, so a group is only a proposal, which merge_spans() checks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/page_vector.h"
#include "heap/merge.h"

namespace g1gc::heap {

// Only the coordinator uses it, without the heap lock.
class MergeSearch {
 public:
  // Leaves the span out if memory has run out.
  void add(const Span& span);

  // After the last add().
  void start();

  bool is_done() const { return left_ == 0; }

  // Valid until the next call. Every span comes up once, if need be alone.
  std::span<Span* const> next_group();

  void reset();

 private:
  struct Candidate {
    uint32_t unit;
    uint16_t blocks;  // Live ones.
    uint8_t bin;
    bool is_taken;
  };

  // Positions in `candidates_`, and the position in `words_` of the one at `next`.
  struct Queue {
    size_t next = 0;
    size_t end = 0;
    size_t word = 0;
  };

  size_t sparsest_bin() const;

  PageVector<Candidate> candidates_;  // By bin, then by blocks.
  PageVector<uint64_t> words_;        // Their occupancies, in the same order.
  std::array<Queue, kBinCount> queues_{};
  std::array<Span*, kDeepestMerge> group_{};
  size_t left_ = 0;
};

}  // namespace g1gc::heap
