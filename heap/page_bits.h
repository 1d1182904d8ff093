// Sets of heap pages.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/address_map.h"
#include "base/function_ref.h"
#include "base/range.h"

namespace g1gc::heap {

// A bit for each page of the heap, in pieces that are mapped on first use. Any thread may change
// it, also in a signal handler. Ranges are page-aligned and within address_map::kHeap.
class PageBits {
 public:
  bool test(uintptr_t address) const;

  // False if memory has run out, with some of the bits set.
  [[nodiscard]] bool set(Range pages);
  void clear(Range pages);

  // The first page whose bit is `value`, or the end of the range.
  uintptr_t find(Range pages, bool value) const;

  // Visits the maximal runs of pages whose bit is `value`. `visit` may change them.
  void for_each_run(Range pages, bool value, FunctionRef<void(Range)> visit) const;

 private:
  using Word = std::atomic<uint64_t>;

  static constexpr size_t kWordSpanBytes = 64 * kPageBytes;
  static constexpr size_t kPieceSpanBytes = 4 * kGiB;

  static size_t piece_index(uintptr_t address) {
    return (address - address_map::kHeap.begin) / kPieceSpanBytes;
  }
  static uint64_t bits_from(uintptr_t address, uintptr_t end);

  Word* word_at(uintptr_t address) const;  // Null if its piece is not mapped.
  bool map_piece(uintptr_t address);

  std::array<std::atomic<Word*>, address_map::kHeap.bytes() / kPieceSpanBytes> pieces_{};
};

}  // namespace g1gc::heap
