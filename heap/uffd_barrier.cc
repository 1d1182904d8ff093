// The barrier that the kernel keeps, in the page tables.
//
// No write is lost, because a page counts as clean only while it is armed and its mapping is
// enrolled, and one system call both reports and arms it. A mapping loses its enrolment in a fork,
// a move or a replacement; the scan then fails, and all that is populated is reported. A page that
// is neither present nor swapped holds zeros, and is not armed, so that untouched memory needs no
// page tables.
#include <algorithm>
#include <utility>

#include "base/pagemap.h"
#include "base/write_watch.h"
#include "heap/barrier.h"
#include "heap/heap.h"
#include "heap/merge.h"

namespace g1gc::heap {
namespace {

class UffdBarrier final : public Barrier {
 public:
  bool works() { return watch_.works(); }

  void harvest(Range pages, FunctionRef<void(Range)> on_written) override {
    // Or one new mapping at its end would make a long run count as written.
    if (const Range heap = extent(); watch_.is_open() && enrolled_end_ != heap.end) {
      watch_.enroll({std::max(std::exchange(enrolled_end_, heap.end), heap.begin), heap.end});
    }
    for (uintptr_t begin = pages.begin; begin < pages.end;) {
      const uintptr_t end = std::min(align_up(begin + 1, kLongestRunBytes), pages.end);
      harvest_run({std::exchange(begin, end), end}, on_written);
    }
  }

  void disarm(Range pages) override {
    if (watch_.is_open() && !watch_.disarm(pages) && watch_.enroll(extent())) watch_.disarm(pages);
  }

  void before_reuse(Range /*pages*/) override {}
  void after_remap(Range pages) override {
    if (watch_.is_open()) watch_.enroll(pages);
  }
  void close() override { watch_.close(); }
  BarrierKind kind() const override { return BarrierKind::kUffd; }

 private:
  // Bounds what one replaced mapping costs.
  static constexpr size_t kLongestRunBytes = 64 * kMiB;

  // The whole heap at once, since enrolling part of a mapping would split it.
  void enroll() {
    enrolled_end_ = extent().end;
    watch_.enroll(extent());
  }

  void harvest_run(Range pages, FunctionRef<void(Range)> on_written) {
    // Mappings that are watched while we have no descriptor are the program's to watch.
    if (watch_.is_open() && arm(pages, pagemap::kWritten, on_written)) return;
    enroll();
    if (!watch_.is_open() || !arm(pages, 0, on_written)) on_written(pages);
  }

  static bool arm(Range pages, uint64_t categories, FunctionRef<void(Range)> visit) {
    pagemap::Query query{.with = categories, .arm = true, .must_be_watched = true};
    // A shared page can be written and then leave the page table.
    if (has_shared_merges()) query.any_of = 0;
    return pagemap::scan(pages, query, visit);
  }

  WriteWatch watch_;
  uintptr_t enrolled_end_ = 0;
};

constinit UffdBarrier barrier;

}  // namespace

Barrier* open_uffd_barrier() {
  if (barrier.works()) return &barrier;
  barrier.close();
  return nullptr;
}

}  // namespace g1gc::heap
