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

  // Whether any word on the page may be owed.
  bool has_changed(uintptr_t page) const;

  // For a word whose page is readable.
  bool is_owed(uintptr_t place) const;

 private:
  using Page = std::array<uint8_t, kPageBytes>;

  bool renew_page(uintptr_t page);
  const Page* copy_of(uintptr_t page) const;

  PageMap<size_t> indices_;  // Only of pages that have ever held a pointer.
  PageVector<Page> copies_;
};

}  // namespace g1gc::collectors::verifier
