#include "collectors/weak.h"

#include "base/clock.h"
#include "base/page_map.h"
#include "collectors/annotations.h"
#include "heap/sweep.h"
#include "scanner/world.h"

namespace g1gc::collectors::weak {
namespace {

// The marker does not say when it reaches a block.
constexpr int64_t kPollNs = 200 * kNsPerUs;

constexpr uint64_t kCleared = 0;

struct Target {
  uint64_t serial;
  size_t bytes;
};

// Guarded by the annotations lock.
constinit PageMap<Target> targets;  // By the start of the block.
constinit uint64_t last_serial = 0;
constinit size_t total_bytes = 0;
constinit Futex gate_is_closed{0};

// While the cycle's marks exist.
bool is_condemned(uintptr_t block) {
  const heap::Slot slot = heap::find_slot(block);
  return slot.span != nullptr && slot.span->has(heap::unit_flag::kInCycle) &&
         heap::state::is_tenured(heap::state::load(slot.state)) &&
         heap::state::load(heap::cycle_mark_of(slot.state)) == 0;
}

}  // namespace

Reference make(void* target) {
  const uintptr_t address = address_of(target);
  if (!heap::contains(address)) return {0 - address, 0};
  annotations::listen();
  const Locked locked(annotations::lock());
  const Range block = heap::find_block(address);
  if (block.empty()) return {};
  const Target* known = targets.find(block.begin);
  if (known != nullptr && known->serial != kCleared) return {0 - address, known->serial};
  clear(block);
  if (!targets.set(block.begin, {++last_serial, block.bytes()})) return {};
  total_bytes += block.bytes();
  heap::annotate(block.begin);
  return {0 - address, last_serial};
}

void* get(Reference reference) {
  if (reference.serial == 0) return pointer_to(0 - reference.disguised_target);
  for (;;) {
    {
      const Locked locked(annotations::lock());
      // A pause must see the pointer if it is given out, and is kept out until then.
      uintptr_t address = reference.disguised_target;
      asm volatile("neg %0" : "+r"(address) : : "cc", "memory");
      const Range block = heap::find_block(address);
      const Target* known = block.empty() ? nullptr : targets.find(block.begin);
      if (known == nullptr || known->serial != reference.serial) return nullptr;
      if (gate_is_closed == 0 || !is_condemned(block.begin)) return pointer_to(address);
    }
    scanner::wait_as_stopped(gate_is_closed, 1, kPollNs);
  }
}

void close_gate() { gate_is_closed = 1; }

void open_gate(bool clears_condemned) {
  if (gate_is_closed == 0) return;
  const Locked locked(annotations::lock());
  if (clears_condemned) {
    targets.update_each([](uintptr_t block, Target& target) {
      if (is_condemned(block)) target.serial = kCleared;
    });
  }
  gate_is_closed = 0;
  futex_wake(gate_is_closed);
}

Range target_list() { return targets.storage(); }
size_t target_bytes() { return total_bytes; }

void clear(Range block) {
  if (const std::optional<Target> target = targets.take(block.begin)) total_bytes -= target->bytes;
}

}  // namespace g1gc::collectors::weak
