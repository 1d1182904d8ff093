// Marking everything that is reachable from some ranges, in parallel.
//
// A block is marked before it is queued, and every queued block is scanned, so a drained trace has
// marked all that its ranges reach through target blocks. Two workers may both mark a block, which
// only scans it twice. If the queue cannot grow, entries are dropped and every marked block is
// queued again later; each such round marks more, so it ends.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/function_ref.h"
#include "base/lock.h"
#include "base/page_vector.h"
#include "base/range.h"
#include "scanner/gang.h"

namespace g1gc::scanner {

class Tracer;

enum class Target : uint8_t {
  kYoung,  // Untenured blocks, marked in their states. For a pause.
  kAll,    // Every block, marked in its state. For a pause.
  kCycle,  // Tenured blocks of spans in the cycle, marked in the cycle's table.
};

class Trace {
 public:
  // Runs on each worker that takes part, before it helps with the queue.
  using Seed = FunctionRef<void(Tracer&)>;
  using Interrupt = FunctionRef<bool()>;

  explicit constexpr Trace(Target target) : target_(target) {}

  Target target() const { return target_; }

  // Seeds and drains. False if `interrupt` said so first; the rest then stays queued.
  bool run(Gang& gang, size_t workers, Seed seed, Interrupt interrupt);
  void run(Gang& gang, size_t workers, Seed seed);

  // Moves over the pages that a cycle could not read, for another try. False if some were lost.
  [[nodiscard]] bool take_unreadable(PageVector<Range>& pages);

  // Forgets everything, and gives back the queue's memory.
  void reset();

  // For tests of overflow.
  void limit_queue(size_t ranges) { queue_limit_ = ranges; }

 private:
  friend class Tracer;

  void share(std::span<const Range> ranges);
  size_t take(std::span<Range> room);
  void note_unreadable(Range page);
  bool is_hungry() const { return hungry_.load(std::memory_order_relaxed) != 0 && queued_ == 0; }
  void work(size_t worker, Seed seed, Interrupt interrupt);
  bool await_work();
  void queue_marked_blocks(Tracer& tracer) const;

  Target target_;
  Lock lock_{LockRank::kLeaf};
  PageVector<Range> queue_;       // Guarded by lock_.
  PageVector<Range> unreadable_;  // Guarded by lock_.
  size_t queue_limit_ = 0;        // Zero for none.
  bool lost_unreadable_ = false;
  std::atomic<bool> overflowed_{false};
  std::atomic<bool> interrupted_{false};
  std::atomic<size_t> queued_{0};
  std::atomic<uint32_t> busy_{0};
  std::atomic<uint32_t> hungry_{0};
};

}  // namespace g1gc::scanner
