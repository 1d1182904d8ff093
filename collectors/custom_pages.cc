#include "collectors/custom_pages.h"

#include <sys/mman.h>

#include <algorithm>

#include "collectors/annotations.h"
#include "collectors/control.h"
#include "heap/span_pool.h"

namespace g1gc::collectors {
namespace {

// Sorted. The table itself is scanned, which keeps the blocks alive.
constinit PageVector<uintptr_t> blocks;

bool add(uintptr_t block) {
  const size_t position = std::ranges::lower_bound(blocks, block) - blocks.begin();
  if (position != blocks.size() && blocks[position] == block) return true;
  if (!blocks.push_back(block)) return false;
  std::rotate(blocks.begin() + position, blocks.end() - 1, blocks.end());
  return true;
}

bool add_blocks_on(Range pages) {
  const Locked locked(annotations::lock());
  for (uintptr_t address = pages.begin; address < pages.end;) {
    const Locked heap_locked(heap::heap_lock);
    const heap::Slot slot = heap::find_slot(address);
    address = slot.span != nullptr ? std::min(slot.range.end, slot.span->range().end)
                                   : align_up(address + 1, heap::kUnitBytes);
    if (slot.span == nullptr) continue;
    heap::exempt_from_barrier(*slot.span);
    if (!heap::state::is_live(heap::state::load(slot.state))) continue;
    if (!add(slot.range.begin)) return false;
    heap::annotate(slot.range.begin);
  }
  return true;
}

bool touches_merged_span(Range pages) {
  for (size_t unit = heap::unit_index(pages.begin); heap::unit_address(unit) < pages.end; ++unit) {
    if (heap::span_at(unit).place == heap::Span::Place::kMerged) return true;
  }
  return false;
}

}  // namespace

void note_custom_pages(Range pages) {
  annotations::listen();
  if (!add_blocks_on(pages.clipped_to(heap::extent()))) {
    stop_reclaiming("no memory to record the pages that the program controls");
  }
  if (touches_merged_span(pages.clipped_to(heap::extent()))) unshare_merged_spans();
}

bool custom_pages::add_roots(PageVector<Range>& roots) {
  return roots.push_back({address_of(blocks.begin()), address_of(blocks.end())}) &&
         std::ranges::all_of(
             blocks, [&](uintptr_t block) { return roots.push_back(heap::find_block(block)); });
}

void custom_pages::restore(Range block) {
  uintptr_t* const entry = std::ranges::lower_bound(blocks, block.begin);
  if (entry == blocks.end() || *entry != block.begin) return;
  std::rotate(entry, entry + 1, blocks.end());
  blocks.truncate(blocks.size() - 1);
  const Range pages = block.pages_within();
  if (pages.empty()) return;
  constexpr int kReadWrite = PROT_READ | PROT_WRITE;
  const long result = sys::call(SYS_mmap, pages.begin, pages.bytes(), kReadWrite,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  // At the limit of mappings, opening the old pages still works where it only joins mappings.
  if (sys::failed(result)) sys::call(SYS_mprotect, pages.begin, pages.bytes(), kReadWrite);
}

}  // namespace g1gc::collectors
