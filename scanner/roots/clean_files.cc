// Such a mapping can be written only after its protection has changed, and if that is changed back
// before the next pause, the wrapper of mprotect has seen it.
#include "scanner/roots/clean_files.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>

#include "base/page_vector.h"
#include "scanner/roots/mappings.h"
#include "scanner/roots/tracking.h"

namespace g1gc::scanner::clean_files {
namespace {

using mappings::Mapping;

constexpr size_t kWorthSkippingBytes = 2 * kMiB;

constinit PageVector<Mapping> files;  // Changed only in pauses.
constinit std::atomic<bool> some_changed{false};

}  // namespace

void add_unchanged(RangeSet& skipped) {
  if (some_changed) return;
  for (const Mapping& file : files) {
    // Running out of memory costs only time, here and below.
    if (mappings::containing(file.range.begin) == file) static_cast<void>(skipped.add(file.range));
  }
}

void survey(const RangeSet& written) {
  files.clear();
  some_changed = false;
  static_cast<void>(
      mappings::for_each(mappings::kUserSpace, mappings::Only::kFiles, [&](const Mapping& file) {
        const bool is_clean = !file.shared && (file.protection & PROT_WRITE) == 0 &&
                              !written.overlaps(file.range) &&
                              !tracking::extent().overlaps(file.range);
        if (is_clean && file.range.bytes() >= kWorthSkippingBytes)
          static_cast<void>(files.push_back(file));
      }));
}

void note_protection_change(Range pages) {
  if (std::ranges::any_of(files, [&](const Mapping& file) { return file.range.overlaps(pages); }))
    some_changed = true;
}

}  // namespace g1gc::scanner::clean_files
