// What counts as a pointer, said again in the plainest way. It shares no code with the tracer.
#pragma once

#include <cstdint>
#include <cstring>

#include "base/address_map.h"
#include "base/range.h"
#include "heap/tables.h"
#include "scanner/fault_guard.h"

namespace g1gc::collectors::verifier {

inline constexpr size_t kWordBytes = sizeof(uintptr_t);
inline constexpr size_t kSignatureOffset = 5;

inline uintptr_t word_at(uintptr_t place) {
  uintptr_t word = 0;
  std::memcpy(&word, pointer_to(place), sizeof word);
  return word;
}

inline uintptr_t without_tag(uintptr_t word) { return word & ((uintptr_t{1} << 47) - 1); }

// Visits each byte of `range` that could be the signature byte of a pointer.
template <class Visit>
void for_each_signature(Range range, Visit visit) {
  constexpr uint64_t kOnes = UINT64_MAX / UINT8_MAX;
  constexpr uint64_t kLowBits = 0x7f * kOnes;
  uintptr_t place = range.begin;
  for (; place + kWordBytes <= range.end; place += kWordBytes) {
    const uint64_t differences = (word_at(place) & kLowBits) ^ address_map::kHeapSignature * kOnes;
    heap::for_each_bit(~(differences + kLowBits) & ~kLowBits,
                       [&](size_t bit) { visit(place + bit / 8); });
  }
  for (; place < range.end; ++place) {
    if ((*pointer_to<uint8_t>(place) & 0x7f) == address_map::kHeapSignature) visit(place);
  }
}

// Visits the allocated blocks that `word` holds, when it is found in `source`.
template <class Visit>
void for_each_target(uintptr_t word, Range source, Visit visit) {
  const uintptr_t address = without_tag(word);
  if (source.contains(address)) return;
  const auto hold = [&](uintptr_t inside) {
    const heap::Slot slot = heap::find_slot(inside);
    if (slot.span == nullptr || !heap::state::is_live(*slot.state)) return;
    if (word == address || inside - slot.range.begin < kPageBytes) visit(slot);
  };
  hold(address);
  if (address % heap::kGranuleBytes >= kWordBytes) hold(address + kWordBytes);
}

// Calls `visit(place, target)` for each pointer in `source` whose signature byte lies in `part`.
// Unreadable pages are passed over.
template <class Visit>
void for_each_pointer(Range source, Range part, Visit visit) {
  if (source.bytes() < kWordBytes) return;
  part = part.clipped_to(
      {source.begin + kSignatureOffset, source.end - kWordBytes + kSignatureOffset + 1});
  for (uintptr_t page = align_down(part.begin, kPageBytes); page < part.end; page += kPageBytes) {
    static_cast<void>(scanner::run_guarded([&] {
      for_each_signature(part.clipped_to({page, page + kPageBytes}), [&](uintptr_t signature) {
        const uintptr_t place = signature - kSignatureOffset;
        for_each_target(word_at(place), source,
                        [&](const heap::Slot& target) { visit(place, target); });
      });
    }));
  }
}

}  // namespace g1gc::collectors::verifier
