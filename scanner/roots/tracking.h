// Tracking writes to the program's large private mappings, so that a young pause reads only the
// pages that changed. Which mappings are tracked is asked of the kernel in each pause: one that has
// been moved or replaced is simply found untracked, and read whole.
//
// No write is lost: a mapping starts with every page reading as written, and one system call both
// reports a page and arms it. If that call fails, tracking ends and everything is read.
#pragma once

#include "base/range.h"
#include "base/range_set.h"

namespace g1gc::scanner::tracking {

// These three are called in a pause, in this order.

// Adds the pages written since the last call. False if nothing is tracked now.
bool harvest(bool wanted, RangeSet& written);

// Holds every tracked mapping, and places where there once was one.
const RangeSet& extent();

// Starts on the mappings of the long runs among `pages`, unless they overlap `unsuitable`.
void adopt(const RangeSet& pages, const RangeSet& unsuitable);

// On each of the collector's threads, outside a pause: lets all mappings go until the next pause.
void end();

// The rest are for the program's threads.

bool covers_any(Range pages);

// From the next pause these pages are read whole again, since they may not be readable before it.
// Call it in one NoStop with the change.
void distrust(Range pages);

// For good: the kernel may write to the program's memory unseen.
void forbid();

}  // namespace g1gc::scanner::tracking
