// Blocks whose pages the program has protected, mapped over or lent to the kernel. Such a block may
// be in use although nothing points to it, and is unfit for reuse as it is. So it is a root until
// it is freed, and its pages are then mapped afresh. Callers hold the annotations lock.
#pragma once

#include "base/page_vector.h"
#include "base/range.h"

namespace g1gc::collectors::custom_pages {

// False if memory has run out.
[[nodiscard]] bool add_roots(PageVector<Range>& roots);

// For any block that dies.
void restore(Range block);

}  // namespace g1gc::collectors::custom_pages
