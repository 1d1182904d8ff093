// Sets the heap target, and says how early marking must start to end before the heap reaches it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/options.h"
#include "collectors/policy/estimate.h"

namespace g1gc::policy {

// Of a full collection or a cycle.
struct WholeHeapResult {
  size_t live_bytes = 0;
  size_t dead_bytes = 0;   // Newly found.
  size_t grown_bytes = 0;  // While it ran.
  int64_t marking_ns = 0;
  int64_t held_up_ns = 0;   // How long the program waited for it.
  int64_t interval_ns = 0;  // Since the one before ended.
  bool is_concurrent = false;
};

class OldPolicy {
 public:
  constexpr OldPolicy() = default;
  // `has_probes`: young collections will notice if a growing program starts to leak.
  OldPolicy(const Options& options, bool has_probes);

  // `young_dead_bytes`: what young collections have reclaimed since the last whole-heap one.
  void record(const WholeHeapResult& result, size_t young_dead_bytes);

  // A young collection that covered the whole heap gives the first figure.
  void assume_live(size_t bytes, bool found_garbage);

  // The program has begun to leak, so what made the heap grow may be garbage after all.
  void stop_backing_off() { back_off_ = 0; }

  // The most that the heap should hold, by G1GC_HEAP_LIMIT or the cgroup. Zero for none.
  void set_limit(size_t bytes) { limit_bytes_ = bytes; }

  // The program writes so much of its old data that each cycle slows it down.
  void set_costly_barrier(bool is_costly) { has_costly_barrier_ = is_costly; }
  bool has_costly_barrier() const { return has_costly_barrier_; }

  size_t live_bytes() const { return live_bytes_; }
  bool is_backed_off() const { return back_off_ > 1; }
  size_t room_bytes() const;
  size_t target_bytes() const { return live_bytes_ + room_bytes(); }
  size_t marking_start_bytes() const;
  bool is_near_limit(size_t used_bytes) const;

  // Old data can die without the heap growing, so it is also marked once young collections have
  // reclaimed this much.
  size_t volume_bytes() const;

  double predict_marking_ns(size_t bytes) const;
  double predict_full_ns(size_t used_bytes) const;

 private:
  // Marking a heap that only grows is wasted, so it is done at steps this many times wider.
  static constexpr std::array<double, 5> kBackOffFactors{1, 1, 2, 4, 12};

  double growth_ = 0;
  double initial_ihop_ = 0;
  bool has_probes_ = false;
  bool has_costly_barrier_ = false;
  size_t limit_bytes_ = 0;
  size_t live_bytes_ = 0;
  // Counts the looks in a row that found growth and no garbage. A program is first taken not to
  // leak.
  size_t back_off_ = kBackOffFactors.size() - 1;
  unsigned fruitless_looks_ = 0;
  double relief_ = 1;  // Widens the room while the collector takes more than its share of time.
  Estimate marking_ns_per_byte_{0.2};
  Estimate grown_per_live_byte_{0};
};

}  // namespace g1gc::policy
