#include "heap/unit_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "base/syscall.h"
#include "heap/address_space.h"
#include "heap/barrier.h"
#include "heap/huge_pages.h"
#include "heap/tables.h"

namespace g1gc::heap {
namespace {

constexpr size_t kSmallHeapBytes = 8 * kMiB;      // Stays on small pages.
constexpr size_t kToleratedIdleBytes = 4 * kMiB;  // Beside which the heap may take fresh memory.

constexpr size_t kUnmappedTopRegions = 64;  // At least this many at a time.

constinit size_t resident_units = 0;
constinit size_t peak_resident_units = 0;
constinit size_t idle_units = 0;  // Free and resident.
constinit std::atomic<size_t> expected_reuse_bytes{0};

constexpr size_t kNoRegion = SIZE_MAX;
constinit size_t transient_region = kNoRegion;

// No region outside these bounds has such a unit.
constinit size_t first_free_region = 0;
constinit size_t first_idle_region = 0;
constinit size_t end_idle_region = 0;

uint32_t free_mask(const Region& region) { return region.free; }
uint32_t idle_mask(const Region& region) { return region.free & region.resident; }
uint32_t bit_of(size_t unit) { return 1U << (unit % kRegionUnits); }

template <class Visit>
void for_each_region_part(size_t first, size_t count, Visit visit) {
  for (size_t unit = first, end = first + count; unit < end;) {
    const size_t length = std::min(kRegionUnits - unit % kRegionUnits, end - unit);
    visit(unit / kRegionUnits, static_cast<uint32_t>(((uint64_t{1} << length) - 1) * bit_of(unit)));
    unit += length;
  }
}

size_t align_unit(size_t unit, size_t alignment) {
  return unit_index(align_up(unit_address(unit), alignment));
}

// First fit. On failure the result starts the run, perhaps empty, that touches `end_region`.
struct Fit {
  size_t first;
  bool found;
};

template <auto kMaskOf>
Fit first_fit(size_t& first_region, size_t end_region, size_t count, size_t alignment) {
  while (first_region < end_region && kMaskOf(region_at(first_region)) == 0) ++first_region;
  size_t run_first = first_region * kRegionUnits;
  for (size_t index = first_region; index < end_region; ++index) {
    const uint64_t mask = kMaskOf(region_at(index));
    for (size_t bit = 0; bit < kRegionUnits;) {
      bit += std::countr_one(mask >> bit);
      const size_t aligned = align_unit(run_first, alignment);
      if (aligned + count <= index * kRegionUnits + bit) return {aligned, true};
      if (bit == kRegionUnits) break;
      bit = std::min(kRegionUnits, bit + std::countr_zero(mask >> bit));
      run_first = index * kRegionUnits + bit;
    }
  }
  return {align_unit(run_first, alignment), false};
}

bool extend_to(size_t end_unit) {
  if (end_unit <= unit_count()) return true;
  const size_t needed = (end_unit - unit_count() + kRegionUnits - 1) / kRegionUnits;
  const size_t generous = std::min<size_t>(region_count() / 8, 32);
  return (generous > needed && extend_heap(generous)) || extend_heap(needed);
}

void unmap_unused_top() {
  size_t end = region_count();
  if (region_at(end - 1).free != ~0U || end_idle_region + kUnmappedTopRegions > end) return;
  while (end > end_idle_region && region_at(end - 1).free == ~0U) --end;
  if (end + kUnmappedTopRegions > region_count()) return;
  shorten_heap(region_count() - end);
  first_free_region = std::min(first_free_region, end);
  if (transient_region >= end) transient_region = kNoRegion;
}

void discard_idle_beyond(size_t kept_bytes) {
  while (discard_idle_step(kept_bytes)) {
  }
}

}  // namespace

std::optional<size_t> find_units(size_t count, size_t alignment) {
  if (region_count() == 0 && !extend_heap(1)) return std::nullopt;
  if (idle_units >= count) {
    const Fit warm = first_fit<idle_mask>(first_idle_region, end_idle_region, count, alignment);
    if (warm.found) return warm.first;
  }
  const Fit fit = first_fit<free_mask>(first_free_region, region_count(), count, alignment);
  if (!fit.found && !extend_to(fit.first + count)) return std::nullopt;
  return fit.first;
}

std::optional<size_t> find_transient_units(size_t count) {
  if (transient_region != kNoRegion) {
    size_t first_region = transient_region;
    const Fit fit = first_fit<free_mask>(first_region, transient_region + 1, count, kUnitBytes);
    if (fit.found) return fit.first;
  }
  transient_region = kNoRegion;
  // From the top, since other spans take the lowest units.
  for (size_t index = end_idle_region; index > first_idle_region; --index) {
    if (region_at(index - 1).free == ~0U && region_at(index - 1).resident != 0) {
      transient_region = index - 1;
      return transient_region * kRegionUnits;
    }
  }
  const size_t in_use = resident_bytes() - idle_bytes();
  if (idle_bytes() > std::max(kToleratedIdleBytes, in_use / 32))
    return find_units(count, kUnitBytes);
  const std::optional<size_t> first = find_units(kRegionUnits, kRegionBytes);
  if (!first) return find_units(count, kUnitBytes);
  transient_region = *first / kRegionUnits;
  return first;
}

bool make_available(size_t first, size_t count) {
  bool all_free = true;
  for_each_region_part(first, std::min(count, unit_count() - first),
                       [&](size_t index, uint32_t mask) {
                         all_free = all_free && (region_at(index).free & mask) == mask;
                       });
  return all_free && extend_to(first + count);
}

bool is_stale(size_t unit) { return (region_at(unit / kRegionUnits).stale & bit_of(unit)) != 0; }

bool is_resident(size_t unit) {
  return (region_at(unit / kRegionUnits).resident & bit_of(unit)) != 0;
}

void take_units(size_t first, size_t count, Density density) {
  const bool large_heap = (resident_units + count) * kUnitBytes > kSmallHeapBytes;
  PageSizeAdvice advice(density == Density::kDense && large_heap ? PageSize::kHuge
                                                                 : PageSize::kSmall);
  size_t fresh_units = 0;
  for_each_region_part(first, count, [&](size_t index, uint32_t mask) {
    Region& region = region_at(index);
    if (region.resident == 0) advice.add(index);
    fresh_units += std::popcount(mask & ~region.resident);
    region.free &= ~mask;
    region.stale &= ~mask;
    region.resident |= mask;
  });
  idle_units -= count - fresh_units;
  resident_units += fresh_units;
  if (fresh_units != 0) {
    // The idle memory was in the wrong shape, so trade it in and keep the peak down.
    const size_t traded = std::min(idle_units, fresh_units) * kUnitBytes;
    discard_idle_beyond(
        std::max(idle_bytes() - traded, kToleratedIdleBytes + expected_reuse_bytes));
    peak_resident_units = std::max(peak_resident_units, resident_units);
  }
  if (active_barrier != nullptr) {
    active_barrier->before_reuse({unit_address(first), unit_address(first + count)});
  }
}

void give_units(size_t first, size_t count, bool stale) {
  for_each_region_part(first, count, [&](size_t index, uint32_t mask) {
    Region& region = region_at(index);
    region.free |= mask;
    if (stale) region.stale |= mask & region.resident;
    idle_units += std::popcount(mask & region.resident);
    end_idle_region = std::max(end_idle_region, index + 1);
  });
  first_free_region = std::min(first_free_region, first / kRegionUnits);
  first_idle_region = std::min(first_idle_region, first / kRegionUnits);
  // The collector returns what it reclaims by itself, outside its pauses.
  if (stale) return;
  const size_t in_use = resident_bytes() - idle_bytes();
  const size_t kept = std::max(kAlwaysKeptBytes, in_use / 2) + expected_reuse_bytes;
  if (idle_bytes() > kept + kRegionBytes) {
    discard_idle_beyond(std::max(kept, minus_or_zero(idle_bytes(), 2 * count * kUnitBytes)));
  }
}

bool discard_pages(Range pages) {
  if (active_barrier != nullptr) active_barrier->before_reuse(pages);
  return sys::call(SYS_madvise, pages.begin, pages.bytes(), MADV_DONTNEED) == 0;
}

void discard_units(size_t first, size_t count) {
  if (!discard_pages({unit_address(first), unit_address(first + count)})) return;
  for_each_region_part(first, count, [&](size_t index, uint32_t mask) {
    Region& region = region_at(index);
    idle_units -= std::popcount(mask & idle_mask(region));
    resident_units -= std::popcount(mask & region.resident);
    region.resident &= ~mask;
    region.stale &= ~mask;
  });
}

bool discard_idle_step(size_t kept_bytes) {
  if (idle_bytes() <= kept_bytes) return false;
  while (idle_mask(region_at(end_idle_region - 1)) == 0) --end_idle_region;
  const size_t index = end_idle_region - 1;
  const size_t idle_before = idle_units;
  if (region_at(index).free != ~0U && region_at(index).page_size == PageSize::kHuge) {
    PageSizeAdvice(PageSize::kSmallUntilRefilled).add(index);
  }
  for (uint64_t mask = region_at(index).free; mask != 0;) {
    const int first = std::countr_zero(mask);
    const int length = std::countr_one(mask >> first);
    const uint64_t run = ((uint64_t{1} << length) - 1) << first;
    if ((run & region_at(index).resident) != 0) discard_units(index * kRegionUnits + first, length);
    mask &= ~run;
  }
  unmap_unused_top();
  return idle_units < idle_before;
}

void set_expected_reuse(size_t bytes) { expected_reuse_bytes = bytes; }
size_t resident_bytes() { return resident_units * kUnitBytes; }
size_t peak_resident_bytes() { return peak_resident_units * kUnitBytes; }
size_t idle_bytes() { return idle_units * kUnitBytes; }

}  // namespace g1gc::heap
