#include "heap/humongous.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/seccomp.h"
#include "base/syscall.h"
#include "heap/address_space.h"
#include "heap/ledger.h"
#include "heap/span_pool.h"

namespace g1gc::heap {
namespace {

// From this size on, discarding is as cheap as clearing, and untouched pages stay untouched.
constexpr size_t kDiscardToClearBytes = 16 * kMiB;

constexpr size_t units_for(size_t size) { return size / kUnitBytes + 1; }

// A huge page makes one touched byte cost 2 MiB, and large blocks are often touched sparsely. So
// they get huge pages only up to a multiple of the memory that the program has been seen to fill.
class HugePageCredit {
 public:
  Density spend(Range block) {
    if (block.bytes() > credit_bytes_) earn();
    if (block.bytes() <= credit_bytes_) {
      credit_bytes_ -= block.bytes();
      return Density::kDense;
    }
    witnesses_[next_witness_++ % witnesses_.size()] = block;
    return Density::kUnknown;
  }

  // Its pages are about to go, and the evidence with them.
  void note_free(Range block) {
    const auto is_it = [&](Range witness) { return witness.begin == block.begin; };
    if (std::ranges::none_of(witnesses_, is_it)) return;
    earn();
    std::ranges::replace_if(witnesses_, is_it, Range{});
  }

 private:
  static constexpr size_t kCreditPerFilledByte = 16;

  // Looks at the middle of recent blocks that are on small pages.
  void earn() {
    for (Range& block : witnesses_) {
      if (block.empty()) continue;
      std::array<uint8_t, 64> present{};
      const size_t probed = present.size() * kPageBytes;
      const uintptr_t middle = align_down(block.begin + (block.bytes() - probed) / 2, kPageBytes);
      vet_system_calls();
      if (sys::call(SYS_mincore, middle, probed, present.data()) != 0) return;
      if (!std::ranges::all_of(present, [](uint8_t page) { return (page & 1) != 0; })) continue;
      credit_bytes_ += kCreditPerFilledByte * block.bytes();
      block = {};
    }
  }

  size_t credit_bytes_ = 0;
  std::array<Range, 2> witnesses_{};
  size_t next_witness_ = 0;
};

constinit HugePageCredit huge_page_credit;

// Takes free units, and returns the part of them that the caller must clear.
Range take(size_t first, size_t count, Fill fill, bool grows) {
  size_t unclean_first = first + count;
  size_t unclean_end = first;
  size_t fresh = 0;
  for (size_t unit = first; unit < first + count; ++unit) {
    fresh += is_resident(unit) ? 0 : 1;
    if (fill == Fill::kZero ? !is_resident(unit) : !is_stale(unit)) continue;
    unclean_first = std::min(unclean_first, unit);
    unclean_end = unit + 1;
  }
  Range unclean{unit_address(unclean_first), unit_address(unclean_end)};
  if (!unclean.empty() && unclean.bytes() >= kDiscardToClearBytes) {
    discard_units(unclean_first, unclean_end - unclean_first);
    if (!is_resident(unclean_first)) unclean = {};
    fresh = count;
  }
  const Range block{unit_address(first), unit_address(first + count)};
  take_units(first, count, grows || fresh == 0 ? Density::kDense : huge_page_credit.spend(block));
  return unclean;
}

void clear(Range range) {
  if (!range.empty()) std::memset(pointer_to(range.begin), 0, range.bytes());
}

bool is_zero(const char* unit) {
  return *unit == 0 && std::memcmp(unit, unit + 1, kUnitBytes - 1) == 0;
}

void account(State state, int64_t units) {
  const int64_t bytes = units * static_cast<int64_t>(kUnitBytes);
  (state::is_aged(state) ? ledger.aged : ledger.eden).add(bytes);
  (state::is_aged(state) ? ledger.humongous_aged : ledger.humongous_eden).add(bytes);
}

}  // namespace

void* allocate_humongous(size_t size, size_t alignment, Contents contents, Fill fill) {
  if (size >= address_map::kHeap.bytes() || alignment >= address_map::kHeap.bytes()) return nullptr;
  const size_t count = std::max(units_for(size), units_for(kMaxClassBytes));
  void* block = nullptr;
  Range unclean;
  {
    const Locked locked(heap_lock);
    const std::optional<size_t> first = find_units(count, std::max(alignment, kUnitBytes));
    State* states = first ? allocate_states(1, state::kEden) : nullptr;
    if (states == nullptr) return nullptr;
    unclean = take(*first, count, fill, false);
    Span& span = span_at(*first);
    span.blocks = 1;
    span.free_blocks.store(0, std::memory_order_relaxed);
    span.place.store(Span::Place::kUnlisted, std::memory_order_relaxed);
    describe_span(
        span, {unit_address(*first), 0, states, 0, 0}, count,
        unit_flag::kYoung | (contents == Contents::kUnscanned ? unit_flag::kUnscanned : 0));
    account(state::kEden, static_cast<int64_t>(count));
    block = pointer_to(unit_address(*first));
    asm volatile("" : "+r"(block));  // The next pause must find the address itself.
  }
  clear(unclean);
  return block;
}

void free_humongous(Span& span, State former) {
  const Locked locked(heap_lock);
  account(former, -static_cast<int64_t>(span.units));
  huge_page_credit.note_free(span.range());
  state::store(span.states(), state::kFree);
  span.free_blocks.store(1, std::memory_order_relaxed);
  if (is_shape_fixed(span)) discard_units(span.index(), span.units);
  reconsider(span);
}

bool resize_humongous(Span& span, size_t size) {
  if (size < kMaxClassBytes || size >= address_map::kHeap.bytes()) return false;
  const size_t count = units_for(size);
  Range unclean;
  {
    const Locked locked(heap_lock);
    const size_t old_count = span.units;
    const size_t end = span.index() + old_count;
    if (count == old_count || (count < old_count && is_shape_fixed(span))) return true;
    if (count > old_count) {
      if (!make_available(end, count - old_count)) return false;
      // A block that grows by steps is being filled.
      unclean = take(end, count - old_count, Fill::kAny, count <= 2 * old_count + 1);
    }
    describe_span(span, span.unit(), count, flags_at(span.index()));
    if (count < old_count) give_units(span.index() + count, old_count - count, false);
    account(state::load(span.states()), static_cast<int64_t>(count - old_count));
  }
  clear(unclean);
  return true;
}

void move_humongous(void* destination, void* source, size_t bytes) {
  const size_t first = unit_index(address_of(source));
  size_t discarded = 0;
  size_t unit = 0;
  for (; (unit + 1) * kUnitBytes <= bytes; ++unit) {
    char* to = static_cast<char*>(destination) + unit * kUnitBytes;
    const char* from = static_cast<char*>(source) + unit * kUnitBytes;
    if (!is_zero(from) || !is_zero(to)) std::memcpy(to, from, kUnitBytes);
    // Giving the source back as we go keeps the peak at one copy.
    if ((first + unit + 1) % kRegionUnits == 0) {
      const Locked locked(heap_lock);
      discard_units(first + discarded, unit + 1 - discarded);
      discarded = unit + 1;
    }
  }
  std::memcpy(static_cast<char*>(destination) + unit * kUnitBytes,
              static_cast<char*>(source) + unit * kUnitBytes, bytes % kUnitBytes);
}

}  // namespace g1gc::heap
