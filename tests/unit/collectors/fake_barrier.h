// A barrier that watches nothing, and reports either all that it is asked about or none of it.
#pragma once

#include "base/check.h"
#include "base/range_set.h"
#include "heap/barrier.h"

namespace g1gc::collectors {

class FakeBarrier final : public heap::Barrier {
 public:
  void harvest(Range pages, FunctionRef<void(Range)> on_written) override {
    G1GC_CHECK(armed.add(pages));
    if (reports_writes) on_written(pages);
  }
  void disarm(Range /*pages*/) override {}
  void before_reuse(Range /*pages*/) override {}
  void close() override {}
  BarrierKind kind() const override { return BarrierKind::kUffd; }

  bool reports_writes = false;
  RangeSet armed;
};

}  // namespace g1gc::collectors
