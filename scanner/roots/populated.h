// Finding the pages that the program may have written, so that sparse mappings cost little.
#pragma once

#include "base/function_ref.h"
#include "base/range.h"
#include "base/range_set.h"
#include "scanner/roots/mappings.h"

namespace g1gc::scanner {

enum class Watched { kEither, kNo, kYes };  // Whether a mapping's writes are being tracked.

// In a pause: adds the private pages, in all of user space but `skipped`, that have been written.
[[nodiscard]] bool find_private_pages(const RangeSet& skipped, Watched watched, RangeSet& pages);

// In a pause: the parts of a shared mapping that may hold what the program wrote.
void for_each_shared_part(const mappings::Mapping& mapping, FunctionRef<void(Range)> visit);

}  // namespace g1gc::scanner
