// Large files that are mapped private and read-only, such as the code of a big program. They hold
// no roots, and walking their page tables would be most of the work of a young pause.
#pragma once

#include "base/range_set.h"

namespace g1gc::scanner::clean_files {

// In a pause: adds those that are still as the last survey found them.
void add_unchanged(RangeSet& skipped);

// In a pause: surveys anew, given the untracked private pages that have been written.
void survey(const RangeSet& written);

// For the program's threads, in one NoStop with the change of protection.
void note_protection_change(Range pages);

}  // namespace g1gc::scanner::clean_files
