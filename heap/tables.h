// The side tables that describe the heap, indexed by distance from its start.
//
// The heap is a row of 2 MiB regions, each of 32 units. A span is a run of units that is cut into
// blocks of one size, or holds one humongous block. Fields change under the heap lock or in a
// pause, unless they say otherwise.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/address_map.h"
#include "base/range.h"
#include "heap/block_state.h"
#include "heap/heap.h"
#include "heap/size_classes.h"

namespace g1gc::heap {

inline constexpr size_t kRegionUnits = kRegionBytes / kUnitBytes;
inline constexpr size_t kUnitPages = kUnitBytes / kPageBytes;

struct alignas(64) Bounds {
  uintptr_t begin = 0;
  std::atomic<size_t> bytes{0};  // The tables never shrink, so an outdated value is harmless.
  std::atomic<size_t> fast_free_bytes{0};  // The same, or zero when every free takes the slow path.
};
[[gnu::visibility("hidden")]] inline constinit Bounds bounds;

inline size_t heap_bytes() { return bounds.bytes.load(std::memory_order_acquire); }
inline size_t unit_count() { return heap_bytes() / kUnitBytes; }
inline bool contains(uintptr_t address) { return address - bounds.begin < heap_bytes(); }
inline size_t unit_index(uintptr_t address) { return (address - bounds.begin) / kUnitBytes; }
inline uintptr_t unit_address(size_t index) { return bounds.begin + index * kUnitBytes; }

// What free and the tracer need, repeated for every unit of a span.
struct Unit {
  uintptr_t span_begin;
  uint64_t reciprocal;  // 2^64 / block_bytes, rounded up; zero if humongous or unused.
  State* states;
  uint32_t block_bytes;  // Zero if humongous.
  uint8_t bin;
  uint8_t second_line =
      static_cast<uint8_t>(std::min(block_bytes - 1, 64U));  // An offset to prefetch.

  __uint128_t scaled(uintptr_t address) const {
    return static_cast<__uint128_t>(address - span_begin) * reciprocal;
  }
  size_t block_index(uintptr_t address) const { return static_cast<size_t>(scaled(address) >> 64); }
  bool is_humongous() const { return block_bytes == 0; }
};
static_assert(sizeof(Unit) == 32);

inline Unit& unit_at(size_t index) { return pointer_to<Unit>(address_map::kUnits)[index]; }

// Kept in a dense table, so that a trace rejects a pointer and a pause finds its spans cheaply.
using UnitFlags = uint8_t;

namespace unit_flag {
inline constexpr UnitFlags kInUse = 0x01;
inline constexpr UnitFlags kFirst = 0x02;       // Of its span.
inline constexpr UnitFlags kYoung = 0x04;       // May hold cached slots or untenured blocks.
inline constexpr UnitFlags kTenured = 0x08;     // May hold tenured blocks.
inline constexpr UnitFlags kAllocating = 0x10;  // Has been allocated from since the last pause.
inline constexpr UnitFlags kInCycle = 0x20;     // Awaits a cycle's sweep.
inline constexpr UnitFlags kUnscanned = 0x40;
inline constexpr UnitFlags kSwept = 0x80;  // By the running pause, which has yet to settle it.
}  // namespace unit_flag

inline UnitFlags* unit_flags() { return pointer_to<UnitFlags>(address_map::kUnitFlags); }
inline UnitFlags flags_at(size_t index) { return state::load(unit_flags() + index); }

// Lies at the index of the span's first unit.
struct Span {
  enum class Place : uint8_t {
    kUnused,
    kOwned,     // One thread allocates from it.
    kListed,    // Any thread may take it.
    kUnlisted,  // Too full to be worth it.
    kWithheld,  // Has holes that wait for a mixed collection to choose its region.
    kMerged,    // Its holes hold the blocks of other spans: see merge.h.
  };

  Span* next;
  Span* previous;
  std::atomic<int32_t> free_blocks;  // Changed without the lock. Too high only while owned.
  uint32_t blocks;
  uint32_t units;
  std::atomic<Place> place;
  uint8_t age;          // Collections survived.
  bool is_unwatchable;  // Has pages that the program controls, so it always counts as written.
  bool stale;           // The collector has reclaimed blocks here.

  size_t index() const { return this - pointer_to<Span>(address_map::kSpans); }
  const Unit& unit() const { return unit_at(index()); }
  bool has(UnitFlags flags) const { return (flags_at(index()) & flags) != 0; }
  Range range() const { return {unit_address(index()), unit_address(index() + units)}; }
  State* states() const { return unit().states; }
  size_t block_bytes() const {
    return unit().is_humongous() ? units * kUnitBytes : unit().block_bytes;
  }
  Range block(size_t block_index) const {
    const uintptr_t begin = range().begin + block_index * block_bytes();
    return {begin, begin + block_bytes()};
  }
  size_t free_count() const { return std::max(free_blocks.load(std::memory_order_relaxed), 0); }

  void change_flags(UnitFlags added, UnitFlags removed) const {
    UnitFlags* flags = unit_flags() + index();
    if (((*flags | added) & ~removed) == *flags) return;
    for (size_t i = 0; i < units; ++i) state::store(flags + i, (flags[i] | added) & ~removed);
  }
};
static_assert(sizeof(Span) == 32);

inline Span& span_at(size_t index) { return pointer_to<Span>(address_map::kSpans)[index]; }
inline Span& span_of(const Unit& unit) { return span_at(unit_index(unit.span_begin)); }

// Visits the spans that have all of `flags` and begin in [first_unit, end_unit), whose bounds are
// those of regions.
template <class Visit>
void for_each_span(UnitFlags flags, size_t first_unit, size_t end_unit, Visit visit) {
  const UnitFlags wanted = flags | unit_flag::kFirst;
  for (size_t base = first_unit; base < end_unit; base += kGroupStates) {
    for_each_bit(lane_bits(matching(load_group(unit_flags() + base), wanted, wanted)),
                 [&](size_t lane) { visit(span_at(base + lane)); });
  }
}

template <class Visit>
void for_each_span_of_region(UnitFlags flags, size_t region, Visit visit) {
  for_each_span(flags, region * kRegionUnits, (region + 1) * kRegionUnits, visit);
}

template <class Visit>
void for_each_span(UnitFlags flags, Visit visit) {
  for_each_span(flags, 0, unit_count(), visit);
}

// What the kernel was asked for.
enum class PageSize : uint8_t { kSmall, kSmallUntilRefilled, kHuge };

// Masks have one bit per unit.
struct Region {
  uint32_t free;
  uint32_t resident;  // May be backed by memory; all others read as zero.
  uint32_t stale;     // Free, and may hold the pointers of reclaimed blocks.
  PageSize page_size;
  bool may_be_split;  // By the barrier or a snapshot.
};

inline Region& region_at(size_t index) { return pointer_to<Region>(address_map::kRegions)[index]; }

inline Range region_range(size_t index) {
  return {unit_address(index * kRegionUnits), unit_address((index + 1) * kRegionUnits)};
}

// One byte per page.
using Card = uint8_t;

inline Card* unit_cards(size_t index) {
  return pointer_to<Card>(address_map::kCards) + index * kUnitPages;
}

// A slot of some span, whatever its state.
struct Slot {
  Span* span = nullptr;
  State* state = nullptr;
  Range range;
};

// The slot around `address`. Its span is null if there is none.
inline Slot find_slot(uintptr_t address) {
  if (!contains(address) || (flags_at(unit_index(address)) & unit_flag::kInUse) == 0) return {};
  const Unit& unit = unit_at(unit_index(address));
  const size_t index = unit.block_index(address);
  Span& span = span_of(unit);
  if (unit.is_humongous()) return {&span, unit.states, span.range()};
  const uintptr_t begin = unit.span_begin + index * unit.block_bytes;
  return {&span, unit.states + index, {begin, begin + unit.block_bytes}};
}

}  // namespace g1gc::heap
