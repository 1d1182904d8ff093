// The pages that the barrier watches, as the last pause left them.
//
// A young collection need not mark a block for a word that has not changed since before the block
// was allocated: that is a dangling pointer into a reused slot. So a word is owed a mark if it
// differs from its copy. One that was owed and still holds a young block is left out of the copy,
// and so stays owed.
#pragma once

#include <array>
#include <cstdint>

#include "base/page_map.h"
#include "base/page_vector.h"
#include "base/range.h"

namespace g1gc::collectors::verifier {

class PageCopies {
 public:
  // False if memory has run out.
  [[nodiscard]] bool renew(Range pages);
  void finish_renewal();

  // Whether any word on the page may be owed.
  bool has_changed(uintptr_t page) const;

  // For a word whose page is readable.
  bool is_owed(uintptr_t place) const;

 private:
  // Only the pieces of a page that have ever held a pointer are copied.
  static constexpr size_t kPieceBytes = 512;
  using Piece = std::array<uint8_t, kPieceBytes>;
  using Indices = std::array<uint32_t, kPageBytes / kPieceBytes>;  // From 1; zero for no copy.

  bool renew_piece(uintptr_t piece);
  bool add_copy(uintptr_t piece, const Piece& contents);
  Piece* copy_of(uintptr_t piece) const;

  PageMap<Indices> indices_;  // By page.
  PageVector<Piece> copies_;
  Range heap_when_copied_;
};

}  // namespace g1gc::collectors::verifier
