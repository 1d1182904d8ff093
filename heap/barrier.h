// The write barrier: learning from the kernel which pages were written. Except where noted, only
// the collector's coordinating thread calls it.
#pragma once

#include "base/function_ref.h"
#include "base/options.h"
#include "base/range.h"

namespace g1gc::heap {

class Barrier {
 public:
  // With the world stopped: reports every page of `pages` that may have been written since it was
  // last harvested, and starts watching them anew. A page that was not being watched, or that
  // cannot be, is reported, so failure costs time and never a write.
  virtual void harvest(Range pages, FunctionRef<void(Range)> on_written) = 0;

  // Stops watching, so that writes run at full speed. The world may be running.
  virtual void disarm(Range pages) = 0;

  // From any thread: the allocator is about to hand out, move or discard these pages.
  virtual void before_reuse(Range pages) = 0;

  // These pages have a new mapping, since before_reuse().
  virtual void after_remap(Range /*pages*/) {}

  // The collector's threads are ending, or were lost in a fork along with their descriptors. Every
  // page reads as written afterwards.
  virtual void close() = 0;

  virtual BarrierKind kind() const = 0;

 protected:
  ~Barrier() = default;
};

// Each returns null where the barrier does not work.
Barrier* open_uffd_barrier();
Barrier* open_mprotect_barrier();

}  // namespace g1gc::heap
