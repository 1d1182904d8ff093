// The barrier that works everywhere: watched pages are read-only, and the first write faults.
//
// A page counts as written unless its bit says it is protected. The bit is set before a page is
// protected and cleared after it is opened, and no pause comes in between. So a page that anybody
// could write since the last harvest is reported, and a fault of ours always finds its bit set or
// succeeds when it is tried again.
#include "heap/mprotect_barrier.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "base/no_stop.h"
#include "base/syscall.h"
#include "heap/barrier.h"
#include "heap/heap.h"
#include "heap/page_bits.h"
#include "heap/size_classes.h"

namespace g1gc::heap {
namespace {

// Each change of protection along the heap costs a mapping. This is a quarter of the usual
// vm.max_map_count, which leaves the rest to the program.
constexpr int64_t kMostEdges = 16'000;

constinit std::atomic<bool> is_open{false};
constinit PageBits protected_pages;
constinit std::atomic<int64_t> edges{0};  // Racing threads may put it off by a few.
constinit std::atomic<uint32_t> harvests{0};

constinit PageBits kept_pages;
constinit std::atomic<bool> keeps_all_pages{false};

constinit PageBits spared_pages;
constinit Range spared_bounds;
constinit bool lost_spared_page = false;

// Inverted, so as not to keep the block alive.
G1GC_THREAD_LOCAL uintptr_t retried_address_inverted = 0;
G1GC_THREAD_LOCAL uint32_t retried_after_harvest = 0;

Range heap_pages(Range range) { return range.clipped_to(extent()).pages_touched(); }

bool is_protected(uintptr_t address) {
  return address_map::kHeap.contains(address) && protected_pages.test(address);
}

// How many more edges there are once this open run is protected.
int64_t edges_to_protect(Range run) {
  return (is_protected(run.begin - 1) ? -1 : 1) + (is_protected(run.end) ? -1 : 1);
}

uintptr_t end_of_protection(uintptr_t address) {
  return protected_pages.find({address, address_map::kHeap.end}, false);
}

uintptr_t start_of_protection(uintptr_t address) {
  while (is_protected(address - 1)) address -= kPageBytes;
  return address;
}

bool try_open(Range run) {
  if (sys::call(SYS_mprotect, run.begin, run.bytes(), PROT_READ | PROT_WRITE) != 0) return false;
  if (protected_pages.test(run.begin)) edges -= edges_to_protect(run);
  protected_pages.clear(run);
  return true;
}

// When mappings are scarce, opens enough more that none has to be split.
void open_run(Range run) {
  if (edges >= kMostEdges && edges_to_protect(run) < 0) run.end = end_of_protection(run.end);
  if (!try_open(run)) try_open({start_of_protection(run.begin), end_of_protection(run.end)});
}

void open_pages(Range pages) {
  const NoStop no_harvest_meanwhile;
  protected_pages.for_each_run(pages, true, [](Range run) { open_run(run); });
}

// A page stays kept until it is found empty, which errs only on the side of time.
bool holds_a_block(uintptr_t page) {
  for (size_t offset = 0; offset < kPageBytes; offset += kGranuleBytes) {
    if (!find_block(page + offset).empty()) return true;
  }
  return false;
}

void forget_dead_kept_pages(Range pages) {
  kept_pages.for_each_run(pages, true, [](Range run) {
    for (uintptr_t page = run.begin; page < run.end; page += kPageBytes) {
      if (!holds_a_block(page)) kept_pages.clear({page, page + kPageBytes});
    }
  });
}

// Joins runs with only protected pages between them into one system call.
class Protector {
 public:
  void add(Range run) {
    const int64_t added = edges_to_protect(run);
    if (added > 0 && edges >= kMostEdges) return;
    const Range gap{batch_.end, run.begin};
    if (!batch_.empty() && protected_pages.find(gap, false) != gap.end) flush();
    if (!protected_pages.set(run)) return protected_pages.clear(run);
    edges += added;
    batch_ = {batch_.empty() ? run.begin : batch_.begin, run.end};
  }

  // Pages of a failed call are opened again, and so are reported by the next harvest.
  void flush() {
    if (batch_.empty()) return;
    if (sys::call(SYS_mprotect, batch_.begin, batch_.bytes(), PROT_READ) != 0) {
      open_run(batch_);
      protected_pages.clear(batch_);
    }
    batch_ = {};
  }

 private:
  Range batch_;
};

class MprotectBarrier final : public Barrier {
 public:
  void harvest(Range pages, FunctionRef<void(Range)> on_written) override {
    ++harvests;
    Protector protector;
    protected_pages.for_each_run(pages, false, [&](Range written) {
      on_written(written);
      if (keeps_all_pages || lost_spared_page) return;
      forget_dead_kept_pages(written);
      kept_pages.for_each_run(written, false, [&](Range unkept) {
        spared_pages.for_each_run(unkept, false, [&](Range run) { protector.add(run); });
      });
    });
    protector.flush();
  }

  void disarm(Range pages) override { open_pages(pages); }

  void before_reuse(Range pages) override { open_pages(pages); }

  void close() override {
    open_pages(address_map::kHeap);
    edges = 0;
    is_open = false;
  }

  BarrierKind kind() const override { return BarrierKind::kMprotect; }
};

constinit MprotectBarrier barrier;

// Protected pages do not count against it, so at the limit they could not be opened again.
bool has_data_limit() {
  rlimit limit{};
  sys::call(SYS_prlimit64, 0, RLIMIT_DATA, nullptr, &limit);
  return limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

Barrier* open_mprotect_barrier() {
  if (sys::refused(SYS_mprotect) || has_data_limit()) return nullptr;
  is_open = true;
  return &barrier;
}

bool mprotect_barrier_is_open() { return is_open; }

bool resolve_write_fault(uintptr_t address) {
  // Read first: a pause may protect the page again at any point from here on.
  const uint32_t harvests_before = harvests;
  if (harvests_before == 0 || !address_map::kHeap.contains(address)) return false;
  if (protected_pages.test(address)) {
    make_writable({address, address + 1});
    if (!protected_pages.test(address)) {
      retried_address_inverted = 0;
      return true;
    }
  }
  // Either another thread has just opened the page, or the protection is the program's own.
  const bool retried = retried_address_inverted == ~address && retried_after_harvest == harvests;
  retried_address_inverted = retried ? 0 : ~address;
  retried_after_harvest = harvests_before;
  return !retried;
}

void make_writable(Range range) {
  if (range.overlaps(extent())) open_pages(heap_pages(range));
}

void keep_writable(uintptr_t address) {
  const Range block = find_block(address);
  if (block.empty()) return;
  if (!kept_pages.set(block.pages_touched())) keeps_all_pages = true;
  make_writable(block);
}

void keep_all_writable() {
  keeps_all_pages = true;
  make_writable(extent());
}

void forget_spared_pages() {
  spared_pages.for_each_run(spared_bounds, true, [](Range run) { spared_pages.clear(run); });
  spared_bounds = {};
  lost_spared_page = false;
}

void spare_pages(Range range) {
  if (!range.overlaps(extent())) return;
  const Range pages = heap_pages(range);
  if (!spared_pages.set(pages)) lost_spared_page = true;
  spared_bounds = {extent().begin, std::max(spared_bounds.end, pages.end)};
}

}  // namespace g1gc::heap
