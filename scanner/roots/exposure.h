// Making readable, for the length of a pause, the pages that the program has protected.
#pragma once

#include "base/range.h"
#include "base/range_set.h"

namespace g1gc::scanner::exposure {

// Exposes the mappings that overlap `range`, and adds them to `exposed`.
[[nodiscard]] bool expose(Range range, RangeSet& exposed);

void restore_all();

}  // namespace g1gc::scanner::exposure
