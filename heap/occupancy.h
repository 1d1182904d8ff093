// Which slots of a one-unit span hold blocks, one bit each.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "heap/tables.h"

namespace g1gc::heap {

class Occupancy {
 public:
  using Words = std::span<const uint64_t>;

  Occupancy() = default;

  explicit Occupancy(const Span& span) {
    for (size_t base = 0; base < span.blocks; base += kGroupStates) {
      const StateGroup live =
          matching(load_group(span.states() + base), state::kLive, state::kLive);
      words_[base / kWordBits] |= uint64_t{lane_bits(live)} << base % kWordBits;
    }
  }

  // The part that a span of so many blocks uses.
  Words words(size_t blocks) const { return Words(words_).first(word_count(blocks)); }
  static size_t word_count(size_t blocks) { return (blocks + kWordBits - 1) / kWordBits; }

  // Adds the other's slots, unless one of them is taken.
  bool absorb(Words other) {
    uint64_t collisions = 0;
    for (size_t i = 0; i < other.size(); ++i) collisions |= words_[i] & other[i];
    if (collisions != 0) return false;
    for (size_t i = 0; i < other.size(); ++i) words_[i] |= other[i];
    return true;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for_each_bit(words_[i], [&](size_t bit) { visit(i * kWordBits + bit); });
    }
  }

  // How many pages the slots touch, if each is smaller than a page.
  size_t pages(size_t block_bytes) const {
    uint32_t touched = 0;
    for_each([&](size_t slot) {
      touched |= 1U << slot * block_bytes / kPageBytes;
      touched |= 1U << ((slot + 1) * block_bytes - 1) / kPageBytes;
    });
    return std::popcount(touched);
  }

 private:
  static constexpr size_t kWordBits = 64;

  std::array<uint64_t, kUnitBytes / kGranuleBytes / kWordBits> words_{};
};

}  // namespace g1gc::heap
