#include "heap/address_space.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <array>
#include <cstring>

#include "base/options.h"
#include "base/own_memory.h"
#include "base/syscall.h"
#include "heap/tables.h"

namespace g1gc::heap {
namespace {

constexpr size_t kCacheLineBytes = 64;
constexpr size_t kMaxStateLines = kUnitBytes / kGranuleBytes / kCacheLineBytes + 1;
constexpr size_t kStartChoices = 1 << 14;  // As many as the kernel has for the program break.
constexpr size_t kTableStepBytes = 64 * kKiB;

// Grows in place as the heap does.
struct Table {
  uintptr_t begin;
  size_t bytes_per_region;
  size_t mapped_bytes = 0;

  bool cover(size_t bytes, size_t step = kTableStepBytes) {
    if (bytes <= mapped_bytes) return true;
    const size_t wanted = align_up(bytes, step);
    if (!own_memory::map_at({begin + mapped_bytes, begin + wanted})) return false;
    mapped_bytes = wanted;
    return true;
  }
};

constinit std::array tables{
    Table{address_map::kUnits, kRegionUnits * sizeof(Unit)},
    Table{address_map::kSpans, kRegionUnits * sizeof(Span)},
    Table{address_map::kUnitFlags, kRegionUnits * sizeof(UnitFlags)},
    Table{address_map::kRegions, sizeof(Region)},
    Table{address_map::kCards, kRegionUnits* kUnitPages * sizeof(Card)},
};

constinit Table state_table{address_map::kStates, 0};
constinit size_t carved_state_bytes = 0;
constinit std::array<State*, kMaxStateLines + 1> spare_states{};  // Lists, by length in lines.

uintptr_t choose_start() {
  // The first bytes become the stack and pointer guards, which an address must not give away.
  uint64_t random = 0;
  if (const uintptr_t bytes = getauxval(AT_RANDOM)) {
    std::memcpy(&random, pointer_to(bytes), sizeof random);
  }
  constexpr uint64_t kMixer = 0x9e37'79b9'7f4a'7c15;
  return address_map::kHeap.begin + (random * kMixer >> 32) % kStartChoices * kRegionBytes;
}

void set_region_count(size_t count) {
  bounds.bytes.store(count * kRegionBytes, std::memory_order_release);
  if (options().free == FreeMode::kHonor) bounds.fast_free_bytes = count * kRegionBytes;
}

// There is always some padding, for addresses in the slack at the end of a span.
size_t state_lines(size_t blocks) { return blocks / kCacheLineBytes + 1; }

bool cover_states(size_t bytes) {
  if (bytes <= state_table.mapped_bytes) return true;
  if (bytes <= kRegionBytes) return state_table.cover(bytes);
  const uintptr_t fresh = state_table.begin + state_table.mapped_bytes;
  if (!state_table.cover(bytes, kRegionBytes)) return false;
  sys::call(SYS_madvise, fresh, kRegionBytes, MADV_HUGEPAGE);
  return true;
}

}  // namespace

bool extend_heap(size_t regions) {
  if (bounds.begin == 0) bounds.begin = choose_start();
  const size_t old_count = region_count();
  const size_t new_count = old_count + regions;
  const Range added{region_range(old_count).begin, region_range(new_count).begin};
  if (added.end > address_map::kHeap.end || !own_memory::map_at(added)) return false;
  for (Table& table : tables) {
    if (table.cover(new_count * table.bytes_per_region)) continue;
    own_memory::unmap(pointer_to(added.begin), added.bytes());
    return false;
  }
  // Where huge pages are the system's default, they would bloat a small or sparse heap.
  sys::call(SYS_madvise, added.begin, added.bytes(), MADV_NOHUGEPAGE);
  for (size_t index = old_count; index < new_count; ++index)
    region_at(index) = {~0U, 0, 0, PageSize::kSmall, false};
  set_region_count(new_count);
  return true;
}

void shorten_heap(size_t regions) {
  const size_t new_count = region_count() - regions;
  set_region_count(new_count);
  own_memory::unmap(pointer_to(region_range(new_count).begin), regions * kRegionBytes);
}

State* allocate_states(size_t blocks, State initial) {
  const size_t lines = state_lines(blocks);
  State* states = spare_states[lines];
  if (states != nullptr) {
    std::memcpy(&spare_states[lines], states, sizeof(State*));
  } else {
    if (!cover_states(carved_state_bytes + lines * kCacheLineBytes)) return nullptr;
    states = pointer_to<State>(state_table.begin + carved_state_bytes);
    carved_state_bytes += lines * kCacheLineBytes;
  }
  std::memset(states, initial, blocks);
  std::memset(states + blocks, state::kPadding, lines * kCacheLineBytes - blocks);
  return states;
}

void free_states(State* states, size_t blocks) {
  State*& list = spare_states[state_lines(blocks)];
  std::memcpy(states, &list, sizeof list);
  list = states;
}

size_t state_table_bytes() { return state_table.mapped_bytes; }

size_t table_bytes() {
  size_t total = state_table.mapped_bytes;
  for (const Table& table : tables) total += table.mapped_bytes;
  return total;
}

}  // namespace g1gc::heap
