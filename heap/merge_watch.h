// One pass of the barrier over the heap, which leaves out shared merged spans while nobody writes
// to them. Each is a mapping of its own, and the kernel takes long to walk thousands of those.
//
// No write is lost. The first write to an armed page faults, and a write fault in a shared mapping
// sets its file's modification time, whoever causes it. So if that time was cleared before a pass
// that found all its pages armed, and is still clear, they all still are.
#pragma once

#include <bitset>

#include "heap/barrier.h"
#include "heap/merge.h"

namespace g1gc::heap {

class MergeWatch {
 public:
  // Nothing is left out of, or concluded from, a pass that is not `whole`.
  MergeWatch(Barrier& barrier, bool whole);

  // As Barrier::harvest, for whole units.
  void harvest(Range units, FunctionRef<void(Range)> on_written) const;

  // When pages are disarmed.
  static void forget() { quiet_.reset(); }

 private:
  static inline constinit std::bitset<kMergeFiles> quiet_;  // Had no page reported.

  Barrier& barrier_;
  std::bitset<kMergeFiles> skipped_;
};

}  // namespace g1gc::heap
