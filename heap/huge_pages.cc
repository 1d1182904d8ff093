#include "heap/huge_pages.h"

#include <sys/mman.h>

#include <utility>

#include "base/pagemap.h"
#include "base/syscall.h"
#include "heap/unit_pool.h"

namespace g1gc::heap {
namespace {

constexpr int kMadviseCollapse = 25;  // Linux 6.1

constinit size_t next_region_to_mend = SIZE_MAX;

template <class Visit>
void for_each_region(Range pages, Visit visit) {
  for (size_t index = unit_index(pages.begin) / kRegionUnits; region_range(index).begin < pages.end;
       ++index) {
    visit(index);
  }
}

bool renew_huge_advice(size_t index) {
  const Locked locked(heap_lock);
  const Region& region = region_at(index);
  if (region.page_size == PageSize::kSmall || region.resident != ~0U) return false;
  PageSizeAdvice(PageSize::kHuge).add(index);
  return true;
}

}  // namespace

void PageSizeAdvice::add(size_t region) {
  const PageSize previous = std::exchange(region_at(region).page_size, size_);
  if ((previous == PageSize::kHuge) == (size_ == PageSize::kHuge)) return;
  if (region_range(region).begin != pending_.end) {
    flush();
    pending_.begin = region_range(region).begin;
  }
  pending_.end = region_range(region).end;
}

void PageSizeAdvice::flush() const {
  if (pending_.empty()) return;
  sys::call(SYS_madvise, pending_.begin, pending_.bytes(),
            size_ == PageSize::kHuge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void keep_small_pages(Range pages) {
  PageSizeAdvice advice(PageSize::kSmall);
  for_each_region(pages, [&](size_t index) { advice.add(index); });
}

void note_split(Range pages) {
  for_each_region(pages, [](size_t index) { region_at(index).may_be_split = true; });
}

void start_mending() { next_region_to_mend = 0; }
void stop_mending() { next_region_to_mend = SIZE_MAX; }

bool mend_huge_pages_step() {
  for (; next_region_to_mend < region_count(); ++next_region_to_mend) {
    if (!std::exchange(region_at(next_region_to_mend).may_be_split, false)) continue;
    if (!renew_huge_advice(next_region_to_mend)) continue;
    // Collapsing would copy what forked workers share, and bring back what was swapped out.
    const Range pages = region_range(next_region_to_mend);
    if (!pagemap::is_exclusive(pages)) return true;
    // Each failure costs the kernel a search of all memory.
    if (sys::call(SYS_madvise, pages.begin, pages.bytes(), kMadviseCollapse) == -ENOMEM) {
      stop_mending();
    }
    return true;
  }
  return false;
}

}  // namespace g1gc::heap
