// The barrier that the kernel keeps, in the page tables.
//
// No write is lost, because a page counts as clean only while it is armed and its mapping is
// enrolled, and one system call both reports and arms it. A mapping loses its enrolment in a fork,
// a move or a replacement; the scan then fails, and all that is populated is reported. A page that
// is neither present nor swapped holds zeros, and is not armed, so that untouched memory needs no
// page tables.
#include "base/pagemap.h"
#include "base/write_watch.h"
#include "heap/barrier.h"
#include "heap/heap.h"

namespace g1gc::heap {
namespace {

class UffdBarrier final : public Barrier {
 public:
  bool works() { return watch_.works(); }

  void harvest(Range pages, FunctionRef<void(Range)> on_written) override {
    // Mappings that are watched while we have no descriptor are the program's to watch.
    if (watch_.is_open() && arm(pages, pagemap::kWritten, on_written)) return;
    // The whole heap at once, since enrolling part of a mapping would split it.
    watch_.enroll(extent());
    if (!watch_.is_open() || !arm(pages, 0, on_written)) on_written(pages);
  }

  void disarm(Range pages) override {
    if (watch_.is_open() && !watch_.disarm(pages) && watch_.enroll(extent())) watch_.disarm(pages);
  }

  void before_reuse(Range /*pages*/) override {}
  void close() override { watch_.close(); }
  BarrierKind kind() const override { return BarrierKind::kUffd; }

 private:
  static bool arm(Range pages, uint64_t categories, FunctionRef<void(Range)> visit) {
    return pagemap::scan(pages, {.with = categories, .arm = true, .must_be_watched = true}, visit);
  }

  WriteWatch watch_;
};

constinit UffdBarrier barrier;

}  // namespace

Barrier* open_uffd_barrier() {
  if (barrier.works()) return &barrier;
  barrier.close();
  return nullptr;
}

}  // namespace g1gc::heap
