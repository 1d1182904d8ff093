// A private page that was written is anonymous, and present or swapped, whatever the protection of
// its mapping is now. Three sources tell, each used where the one before cannot be: PAGEMAP_SCAN,
// the entries of pagemap, and mincore. With none, every page counts.
#include "scanner/roots/populated.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <array>
#include <utility>

#include "base/address_map.h"
#include "base/pagemap.h"
#include "base/proc.h"
#include "base/run_joiner.h"
#include "base/syscall.h"
#include "scanner/roots.h"
#include "scanner/roots/notes.h"

namespace g1gc::scanner {
namespace {

using mappings::Backing;
using mappings::Mapping;

// A shared file up to this size is read whole. Of a larger one, only what is in memory.
constexpr size_t kSmallFileBytes = 64 * kMiB;

bool swap_is_unused() {
  struct sysinfo system {};
  return sys::call(SYS_sysinfo, &system) == 0 && system.freeswap == system.totalswap;
}

bool nothing_is_swapped() {
  bool none = false;
  proc::for_each_line("thread-self/status", [&](std::string_view line) {
    if (proc::take_field(line, ':') == "VmSwap") none = proc::take_number(line) == 0;
  });
  return none;
}

// What mincore cannot tell about counts as resident.
void for_each_resident(Range pages, FunctionRef<void(Range)> visit) {
  std::array<uint8_t, 4096> resident;
  RunJoiner runs(visit);
  while (!pages.empty()) {
    const size_t count = std::min(resident.size(), pages.bytes() / kPageBytes);
    if (sys::call(SYS_mincore, pages.begin, count * kPageBytes, resident.data()) != 0) {
      return runs.add(pages);
    }
    for (size_t index = 0; index < count; ++index, pages.begin += kPageBytes) {
      if ((resident[index] & 1) != 0) runs.add({pages.begin, pages.begin + kPageBytes});
    }
  }
}

// mincore takes a swapped page for absent, so its answer stands only if there was none.
void for_each_in_memory(Range pages, bool (*none_swapped)(), FunctionRef<void(Range)> visit) {
  constexpr size_t kWorthAskingBytes = 64 * kKiB;
  if (pages.bytes() > kWorthAskingBytes && none_swapped()) {
    for_each_resident(pages, visit);
    if (none_swapped()) return;
  }
  visit(pages);
}

// Only a mapping of something that was opened for writing can be made writable.
bool may_have_been_writable(const Mapping& mapping) {
  if ((mapping.protection & PROT_WRITE) != 0) return true;
  const auto protect = [&](int protection) {
    return sys::call(SYS_mprotect, mapping.range.begin, mapping.range.bytes(), protection);
  };
  const long result = protect(PROT_READ | PROT_WRITE);
  if (result == 0) protect(mapping.protection);
  return result != -EACCES;
}

bool scan_private_pages(const RangeSet& skipped, Watched watched, FunctionRef<void(Range)> visit) {
  // Guard pages look swapped. Kernels that predate their category reject it.
  static constinit uint64_t guard = pagemap::kGuard;
  const auto scan = [&](Range gap) {
    const uint64_t unwatched = watched == Watched::kNo ? pagemap::kWatched : 0;
    return pagemap::scan(gap,
                         {.with = watched == Watched::kYes ? pagemap::kWatched : 0,
                          .without = pagemap::kFile | pagemap::kZero | guard | unwatched},
                         visit);
  };
  bool complete = true;
  skipped.for_each_gap(mappings::kUserSpace, [&](Range gap) {
    complete = complete && (scan(gap) || (std::exchange(guard, 0) != 0 && scan(gap)));
  });
  return complete;
}

bool walk_private_mappings(const RangeSet& skipped, FunctionRef<void(Range)> visit) {
  const auto for_each_part = [&](FunctionRef<void(Range)> visit_part) {
    return mappings::for_each(mappings::kUserSpace, mappings::Only::kAny, [&](const Mapping& one) {
      if (one.may_have_private_pages) skipped.for_each_gap(one.range, visit_part);
    });
  };
  // The kernel's counts are slow to get, but let us pass over reservations and clean files.
  size_t bytes = 0;
  if (!for_each_part([&](Range part) { bytes += part.bytes(); })) return false;
  if ((bytes > kGiB || !pagemap::is_available()) && !mappings::load_usage()) return false;
  return for_each_part([&](Range part) {
    if (!pagemap::read_populated(part, visit)) for_each_in_memory(part, nothing_is_swapped, visit);
  });
}

}  // namespace

bool find_private_pages(const RangeSet& skipped, Watched watched, RangeSet& pages) {
  bool stored = true;
  const auto add = [&](Range run) { stored &= pages.add(run); };
  const bool listed =
      scan_private_pages(skipped, watched, add) || walk_private_mappings(skipped, add);
  return listed && stored;
}

// A shared page can hold data while it is absent from this process's page tables.
void for_each_shared_part(const Mapping& mapping, FunctionRef<void(Range)> visit) {
  switch (mapping.backing) {
    case Backing::kDevice:
      return;
    case Backing::kIoUring:
      return visit(mapping.range);
    case Backing::kMemory:
      if (may_have_been_writable(mapping)) for_each_in_memory(mapping.range, swap_is_unused, visit);
      return;
    case Backing::kFile:
      if (mapping.range.bytes() <= kSmallFileBytes) {
        if (may_have_been_writable(mapping)) visit(mapping.range);
      } else if ((mapping.protection & PROT_WRITE) != 0) {
        for_each_resident(mapping.range, visit);
      }
  }
}

void for_each_populated(Range pages, FunctionRef<void(Range)> visit) {
  // A shared page can hold data while absent, and roots have been sifted already.
  if (!address_map::kHeap.contains(pages.begin) || notes::shared_heap.get().overlaps(pages))
    return visit(pages);
  Range rest = pages;
  const auto visit_part = [&](Range part) {
    part = part.clipped_to(rest);
    if (part.empty()) return;
    visit(part);
    rest.begin = part.end;
  };
  if (pagemap::scan(pages.pages_touched(), {.without = pagemap::kZero}, visit_part) ||
      pagemap::read_populated(rest.pages_touched(), visit_part)) {
    return;
  }
  if (!rest.empty()) visit(rest);
}

}  // namespace g1gc::scanner
