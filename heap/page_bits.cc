#include "heap/page_bits.h"

#include <bit>

#include "base/own_memory.h"

namespace g1gc::heap {

// The bits, in the word for `address`, of the pages from there up to `end`.
uint64_t PageBits::bits_from(uintptr_t address, uintptr_t end) {
  const size_t count = (end - address) / kPageBytes;
  const uint64_t low = count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
  return low << (address % kWordSpanBytes / kPageBytes);
}

PageBits::Word* PageBits::word_at(uintptr_t address) const {
  Word* piece = pieces_[piece_index(address)].load(std::memory_order_acquire);
  return piece == nullptr ? nullptr : piece + address % kPieceSpanBytes / kWordSpanBytes;
}

bool PageBits::map_piece(uintptr_t address) {
  constexpr size_t kBytes = kPieceSpanBytes / kWordSpanBytes * sizeof(Word);
  auto* piece = static_cast<Word*>(own_memory::map(kBytes));
  if (piece == nullptr) return false;
  Word* absent = nullptr;
  if (!pieces_[piece_index(address)].compare_exchange_strong(absent, piece)) {
    own_memory::unmap(piece, kBytes);
  }
  return true;
}

bool PageBits::test(uintptr_t address) const {
  const Word* word = word_at(address);
  return word != nullptr && (*word >> (address % kWordSpanBytes / kPageBytes) & 1) != 0;
}

bool PageBits::set(Range pages) {
  for (uintptr_t at = pages.begin; at < pages.end; at = align_up(at + 1, kWordSpanBytes)) {
    if (word_at(at) == nullptr && !map_piece(at)) return false;
    *word_at(at) |= bits_from(at, pages.end);
  }
  return true;
}

void PageBits::clear(Range pages) {
  for (uintptr_t at = pages.begin; at < pages.end; at = align_up(at + 1, kWordSpanBytes)) {
    if (Word* word = word_at(at)) *word &= ~bits_from(at, pages.end);
  }
}

uintptr_t PageBits::find(Range pages, bool value) const {
  for (uintptr_t at = pages.begin; at < pages.end;) {
    const Word* word = word_at(at);
    if (word == nullptr && !value) return at;
    const uint64_t bits = word == nullptr ? 0 : word->load();
    const uint64_t found = (value ? bits : ~bits) & bits_from(at, pages.end);
    if (found != 0) return align_down(at, kWordSpanBytes) + std::countr_zero(found) * kPageBytes;
    at = align_up(at + 1, word == nullptr ? kPieceSpanBytes : kWordSpanBytes);
  }
  return pages.end;
}

void PageBits::for_each_run(Range pages, bool value, FunctionRef<void(Range)> visit) const {
  while ((pages.begin = find(pages, value)) < pages.end) {
    const Range run{pages.begin, find({pages.begin + kPageBytes, pages.end}, !value)};
    visit(run);
    pages.begin = run.end;
  }
}

}  // namespace g1gc::heap
