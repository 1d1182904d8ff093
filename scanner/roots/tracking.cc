#include "scanner/roots/tracking.h"

#include <sys/mman.h>

#include <atomic>

#include "base/address_map.h"
#include "base/no_stop.h"
#include "base/pagemap.h"
#include "base/write_watch.h"
#include "scanner/roots/mappings.h"
#include "scanner/roots/notes.h"

namespace g1gc::scanner::tracking {
namespace {

using mappings::Mapping;

// Less is read faster than it is tracked.
constexpr size_t kWorthTrackingBytes = 256 * kKiB;

constinit WriteWatch watch;
constinit RangeSet enrolled;  // Changed only in pauses.
constinit bool is_allowed = false;
constinit notes::Hull distrusted;
constinit std::atomic<bool> is_forbidden{false};

// The heap is watched too, by the barrier.
bool scan_program_memory(Range range, const pagemap::Query& query, FunctionRef<void(Range)> visit) {
  return pagemap::scan(range.clipped_to({0, address_map::kOurs.begin}), query, visit) &&
         pagemap::scan(range.clipped_to({address_map::kOurs.end, mappings::kUserSpace.end}), query,
                       visit);
}

// Whole mappings, since a part would split one for good.
bool withdraw(Range pages) {
  if (pages.empty()) return true;
  for (const uintptr_t edge : {pages.begin, pages.end - 1}) {
    if (const auto mapping = mappings::containing(edge)) pages = pages.hull(mapping->range);
  }
  bool complete = true;
  return scan_program_memory(pages, {.with = pagemap::kWatched, .any_of = 0},
                             [&](Range part) { complete &= watch.withdraw(part); }) &&
         complete;
}

// A watched mapping can grow in place, so this looks everywhere.
bool collect(RangeSet& written) {
  constexpr pagemap::Query kQuery{
      .with = pagemap::kWatched | pagemap::kWritten, .without = pagemap::kZero, .arm = true};
  bool stored = true;
  return withdraw(distrusted.take()) &&
         scan_program_memory(mappings::kUserSpace, kQuery,
                             [&](Range run) { stored &= written.add(run) && enrolled.add(run); }) &&
         stored;
}

}  // namespace

bool harvest(bool wanted, RangeSet& written) {
  is_allowed = wanted && !is_forbidden;
  if (is_allowed && watch.is_open() && (enrolled.empty() || collect(written))) {
    return !enrolled.empty();
  }
  watch.close();
  enrolled.clear();
  written.clear();
  return false;
}

const RangeSet& extent() { return enrolled; }

void adopt(const RangeSet& pages, const RangeSet& unsuitable) {
  const auto enroll = [&](const Mapping& mapping, Range run) {
    if (mapping.range.clipped_to(run).bytes() < kWorthTrackingBytes) return;
    if ((mapping.protection & PROT_READ) == 0 || unsuitable.overlaps(mapping.range)) return;
    if (!watch.is_open() && !watch.works()) {
      watch.close();
      is_allowed = false;
    } else if (enrolled.add(mapping.range)) {
      watch.enroll(mapping.range);  // All of it, since a part would split it.
    }
  };
  // A mapping that is large enough holds one of these addresses.
  for (const Range run : pages) {
    for (uintptr_t at = run.begin + kWorthTrackingBytes - 1; is_allowed && at < run.end;) {
      const auto mapping = mappings::containing(at);
      if (!mapping) break;
      enroll(*mapping, run);
      at = mapping->range.end + kWorthTrackingBytes - 1;
    }
  }
}

void end() { watch.close(); }

bool covers_any(Range pages) {
  const NoStop unchanging;
  return enrolled.overlaps(pages);
}

void distrust(Range pages) {
  if (enrolled.overlaps(pages)) distrusted.add(pages);
}

void forbid() { is_forbidden = true; }

}  // namespace g1gc::scanner::tracking
