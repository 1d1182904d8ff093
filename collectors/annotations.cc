#include "collectors/annotations.h"

#include "collectors/custom_pages.h"
#include "heap/heap.h"
#include "telemetry/profile.h"

namespace g1gc::collectors::annotations {
namespace {

constinit Lock annotations_lock{LockRank::kAnnotations};
constinit PageVector<Range> held_ranges;

void on_death(Range block, heap::Death death) {
  {
    const Locked locked(annotations_lock);
    custom_pages::restore(block);
  }
  telemetry::note_death(block, death);
}

}  // namespace

void listen() { heap::set_death_listener(on_death); }

Lock& lock() { return annotations_lock; }

bool gather_held(bool /*holds_weak_targets*/, std::span<const Range>& held) {
  held_ranges.clear();
  if (!custom_pages::add_roots(held_ranges)) return false;
  held = held_ranges;
  return true;
}

void close_weak_gate() {}
void open_weak_gate(bool /*clears_condemned*/) {}

}  // namespace g1gc::collectors::annotations
