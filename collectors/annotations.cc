#include "collectors/annotations.h"

#include "base/page_map.h"
#include "collectors/custom_pages.h"
#include "collectors/weak.h"
#include "heap/heap.h"
#include "telemetry/profile.h"

namespace g1gc::collectors::annotations {
namespace {

constinit Lock annotations_lock{LockRank::kAnnotations};
constinit PageVector<Range> held_ranges;
constinit PageMap<size_t> pin_counts;  // By the start of the block.

void on_death(Range block, heap::Death death) {
  {
    const Locked locked(annotations_lock);
    custom_pages::restore(block);
    pin_counts.take(block.begin);
    weak::clear(block);
  }
  telemetry::note_death(block, death);
}

}  // namespace

void listen() { heap::set_death_listener(on_death); }

Lock& lock() { return annotations_lock; }

bool pin(uintptr_t address) {
  listen();
  const Locked locked(annotations_lock);
  const Range block = heap::find_block(address);
  if (block.empty()) return true;
  heap::annotate(block.begin);
  return pin_counts.set(block.begin, pin_counts.take(block.begin).value_or(0) + 1);
}

void unpin(uintptr_t address) {
  const Locked locked(annotations_lock);
  const Range block = heap::find_block(address);
  const size_t count = block.empty() ? 0 : pin_counts.take(block.begin).value_or(0);
  if (count > 1) pin_counts.set(block.begin, count - 1);  // Into the room just made.
}

bool gather_held(bool holds_weak_targets, std::span<const Range>& held) {
  held_ranges.clear();
  if (!custom_pages::add_roots(held_ranges) || !held_ranges.push_back(pin_counts.storage()) ||
      (holds_weak_targets && !held_ranges.push_back(weak::target_list()))) {
    return false;
  }
  held = held_ranges;
  return true;
}

}  // namespace g1gc::collectors::annotations
