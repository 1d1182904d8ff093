// One worker's part in a trace.
//
// It works depth first, but a batch at a time: it filters a batch of blocks, then marks all the
// candidates. Neighbours in the graph stay neighbours on the stack, so dense structures stream, and
// the cache misses of scattered ones overlap.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "heap/sweep.h"
#include "heap/tables.h"
#include "scanner/filter.h"
#include "scanner/trace.h"

namespace g1gc::scanner {

// The spans in which a trace marks.
constexpr heap::UnitFlags target_flag(Target target) {
  if (target == Target::kYoung) return heap::unit_flag::kYoung;
  return target == Target::kAll ? heap::unit_flag::kInUse : heap::unit_flag::kInCycle;
}

// For a slot of such a span.
inline bool is_marked(Target target, const heap::State* state) {
  const heap::State value = heap::state::load(state);
  if (target != Target::kCycle) return (value & heap::state::kMarked) != 0;
  return heap::state::is_tenured(value) && heap::state::load(heap::cycle_mark_of(state)) != 0;
}

class alignas(64) Tracer {
 public:
  // Null if memory has run out. A trace needs worker 0's.
  static Tracer* of_worker(size_t worker);

  // These mark and queue what the memory points to. Pages that cannot be read are passed over.

  // Says whether the range holds an untenured block.
  bool scan(Range range);

  // Scans the tenured blocks on the cards that have any of `bits`, and clears those, though with
  // `remembers` not for a quarter that holds an untenured block. Returns the number of cards.
  size_t scan_cards(heap::Card bits, size_t first_unit, size_t end_unit, bool remembers);

  void scan_young_blocks(const heap::Span& span);

  // Scans what this worker has queued, and then the trace's queue. False if interrupted.
  bool drain(Trace::Interrupt interrupt);

  void join(Trace& trace) { trace_ = &trace; }

 private:
  static constexpr size_t kBatchRanges = 256;
  static constexpr size_t kBatchBytes = 32 * kKiB;
  static constexpr size_t kMaxCandidates = max_candidates(kBatchBytes);
  static constexpr size_t kSparseBytes = 16 * kMiB;  // Larger blocks may be mostly untouched.
  static constexpr size_t kSpillRanges = 8 * 1024;

  // Never constructed: of the zero pages that it is mapped on, only those in use cost memory.
  struct Buffers {
    std::array<Range, kBatchRanges> batch;
    std::array<char, kBatchBytes + kFilterReadBytes> copy;
    std::array<Candidate, kMaxCandidates> candidates;
    std::array<Range, kSpillRanges + kMaxCandidates + kBatchRanges> stack;
  };

  heap::Card scan_card(size_t page, heap::Card bits, bool remembers);
  bool scan_tenured(Range part);
  bool add_to_batch(Range range);
  bool flush_batch();
  void pop_batch();
  void split_top();
  void queue_populated(Range range);
  bool scan_batch();
  bool scan_batch_by_copy();
  bool mark(const Candidate* end);
  template <Target kTarget>
  bool mark(const Candidate* end);
  void share_bottom(size_t count);
  size_t depth() const { return top_ - buffers_->stack.data(); }

  Buffers* buffers_ = nullptr;
  Filter filter_ = nullptr;
  Trace* trace_ = nullptr;
  Range* top_ = nullptr;
  size_t batch_size_ = 0;
  size_t batch_bytes_ = 0;
};

}  // namespace g1gc::scanner
