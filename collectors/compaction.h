// The evacuation step of mixed and full collections under G1GC_COMPACT: which spans to merge, and
// when. heap/merge.h says how.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/range_set.h"
#include "heap/merge_search.h"

namespace g1gc::collectors {

// Only the coordinator uses it.
class Compaction {
 public:
  // After a whole-heap collection. Holes up to `reused_soon_bytes` are better filled than merged.
  void survey(size_t reused_soon_bytes);

  // Readies one more of the surveyed regions, best outside a pause. False if all are ready.
  bool prepare_next();

  bool has_work() const { return unready_regions_.empty() && !search_.is_done(); }
  void give_up() { search_.reset(); }

  // Whether the work should get a pause of its own, since no young pause has come to do it.
  bool wants_pause(int64_t last_pause_end_ns) const;

  // When to stop in a pause that has a goal.
  static int64_t deadline_ns(int64_t pause_start_ns);

  // In a pause. Returns how many spans it merged. `watching` is the barrier, if it is on.
  size_t evacuate(int64_t deadline_ns, bool takes_snapshots, heap::Barrier* watching);

  // Outside a pause: leaves no merged span shared.
  static void unshare(bool may_stop_world);

  // While there is one, spans are merged privately.
  static inline constinit std::atomic<uint32_t> sharing_bans{0};

 private:
  bool list_busy_memory();
  size_t evacuate_group(heap::Sharing sharing, heap::Barrier* watching);

  heap::MergeSearch search_;
  PageVector<size_t> unready_regions_;
  RangeSet busy_;  // The kernel may write it, or has a sleeper on it.
  size_t most_mappings_ = 0;
};

}  // namespace g1gc::collectors
