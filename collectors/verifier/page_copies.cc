#include "collectors/verifier/page_copies.h"

#include <cstring>

#include "collectors/verifier/words.h"

namespace g1gc::collectors::verifier {
namespace {

// Random data is full of words that pass for tagged pointers, far beyond the heap's end.
bool may_soon_hold_block(uintptr_t word, Range heap) {
  return address_map::kHeap.contains(word) ||
         Range{heap.begin - kWordBytes, heap.end + kGiB}.contains(without_tag(word));
}

bool has_signature(uintptr_t begin, size_t bytes) {
  return std::memchr(pointer_to(begin), address_map::kHeapSignature, bytes) != nullptr ||
         std::memchr(pointer_to(begin), address_map::kHeapSignature | 0x80, bytes) != nullptr;
}

}  // namespace

PageCopies::Piece* PageCopies::copy_of(uintptr_t piece) const {
  const Indices* indices = indices_.find(align_down(piece, kPageBytes));
  const uint32_t index = indices != nullptr ? (*indices)[piece % kPageBytes / kPieceBytes] : 0;
  return index != 0 ? &copies_[index - 1] : nullptr;
}

bool PageCopies::has_changed(uintptr_t page) const {
  bool changed = false;
  const bool is_readable = scanner::run_guarded([&] {
    if (indices_.find(page) == nullptr) {
      changed = has_signature(page, kPageBytes);
      return;
    }
    for (uintptr_t piece = page; !changed && piece < page + kPageBytes; piece += kPieceBytes) {
      const Piece* copy = copy_of(piece);
      changed = copy != nullptr ? std::memcmp(pointer_to(piece), copy, kPieceBytes) != 0
                                : has_signature(piece, kPieceBytes);
    }
  });
  return is_readable && changed;
}

// A word belongs to the piece of its signature byte, and only its part in that piece is compared.
bool PageCopies::is_owed(uintptr_t place) const {
  const uintptr_t piece = align_down(place + kSignatureOffset, kPieceBytes);
  const Piece* copy = copy_of(piece);
  // A word that would not have earned its piece a copy may have been there all along.
  if (copy == nullptr) return may_soon_hold_block(word_at(place), heap_when_copied_);
  const Range part = Range{place, place + kWordBytes}.clipped_to({piece, piece + kPieceBytes});
  return std::memcmp(pointer_to(part.begin), &(*copy)[part.begin - piece], part.bytes()) != 0;
}

bool PageCopies::renew_piece(uintptr_t piece) {
  Piece fresh;
  if (!scanner::run_guarded([&] { std::memcpy(&fresh, pointer_to(piece), kPieceBytes); }))
    return true;
  bool needs_copy = false;
  const auto leave_out_if_owed = [&](uintptr_t signature) {
    const uintptr_t place = signature - kSignatureOffset;
    uintptr_t word = 0;  // It may reach into a page that cannot be read.
    if (!scanner::run_guarded([&] { word = word_at(place); })) return;
    if (!may_soon_hold_block(word, heap::extent())) return;
    needs_copy = true;
    for_each_target(word, {}, [&](const heap::Slot& target) {
      if (heap::state::is_young(*target.state) && is_owed(place)) fresh[signature - piece] = 0;
    });
  };
  const bool is_read = scanner::run_guarded([&] {
    for_each_signature({piece, piece + kPieceBytes}, leave_out_if_owed);
  });
  if (Piece* copy = copy_of(piece)) {
    *copy = fresh;
    return true;
  }
  return (is_read && !needs_copy) || add_copy(piece, fresh);
}

bool PageCopies::add_copy(uintptr_t piece, const Piece& contents) {
  const uintptr_t page = align_down(piece, kPageBytes);
  Indices indices = indices_.take(page).value_or(Indices{});
  indices[(piece - page) / kPieceBytes] = static_cast<uint32_t>(copies_.size() + 1);
  return copies_.push_back(contents) && indices_.set(page, indices);
}

void PageCopies::finish_renewal() { heap_when_copied_ = heap::extent(); }

bool PageCopies::renew(Range pages) {
  for (uintptr_t page = pages.begin; page < pages.end; page += kPageBytes) {
    if (!has_changed(page)) continue;
    for (uintptr_t piece = page; piece < page + kPageBytes; piece += kPieceBytes) {
      if (!renew_piece(piece)) return false;
    }
  }
  return true;
}

}  // namespace g1gc::collectors::verifier
