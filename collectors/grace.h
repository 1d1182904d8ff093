// The guard against programs that hide pointers. Until enough is unreachable to matter, such blocks
// are only flagged, which gives the program time to show that it still uses one.
#pragma once

#include <atomic>
#include <cstddef>

#include "base/options.h"
#include "heap/ledger.h"
#include "heap/sweep.h"

namespace g1gc::collectors {

// Only the coordinator uses it.
class Grace {
 public:
  bool is_on() const { return is_audit() || !has_ended_; }
  void end() { has_ended_ = true; }

  // The fate of what a trace found. It may end the grace.
  heap::Fate judge(size_t unreachable_bytes, heap::Generation generation) {
    const size_t earlier = generation == heap::Generation::kYoung ? flagged_bytes_ : 0;
    if (earlier + unreachable_bytes >= options().grace_bytes) end();
    return fate();
  }

  heap::Fate fate() const {
    return is_on() || heap::ledger.hidden_pointer_frees != 0 ? heap::Fate::kFlag
                                                             : heap::Fate::kReclaim;
  }

  // After a sweep. Returns how much of `dead_bytes` was not known before.
  size_t record(size_t dead_bytes, heap::Generation generation, heap::Fate fate) {
    const size_t known = generation == heap::Generation::kAll ? flagged_bytes_ : 0;
    flagged_bytes_ += (fate == heap::Fate::kFlag ? dead_bytes : 0) - known;
    return minus_or_zero(dead_bytes, known);
  }

  size_t flagged_bytes() const { return flagged_bytes_; }

 private:
  static bool is_audit() { return options().mode == Mode::kAudit; }

  bool has_ended_ = false;
  size_t flagged_bytes_ = 0;
};

}  // namespace g1gc::collectors
