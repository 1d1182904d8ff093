#include "base/pagemap.h"

#include <sys/ioctl.h>

#include <array>
#include <span>

#include "base/kept_descriptor.h"
#include "base/proc.h"
#include "base/run_joiner.h"
#include "base/syscall.h"

namespace g1gc::pagemap {
namespace {

// The kernel's struct page_region and struct pm_scan_arg, which older headers lack.
struct Region {
  Range pages;
  uint64_t categories;
};

struct ScanArguments {
  uint64_t size = sizeof(ScanArguments);
  uint64_t flags = 0;
  Range pages;
  uint64_t walk_end = 0;
  Region* regions = nullptr;
  uint64_t capacity = 0;
  uint64_t max_pages = 0;
  uint64_t inverted = 0;
  uint64_t required = 0;
  uint64_t any_of = 0;
  uint64_t returned = 0;
};

constexpr unsigned long kScanRequest = _IOWR('f', 16, ScanArguments);
constexpr uint64_t kArmMatching = 1;
constexpr uint64_t kCheckWatched = 2;
constexpr size_t kBatch = 256;

constinit KeptDescriptor file{[] { return proc::open("thread-self/pagemap"); }};

// The file holds one for each page.
namespace entry {
constexpr uint64_t kExclusive = uint64_t{1} << 56;
constexpr uint64_t kFileOrShared = uint64_t{1} << 61;
constexpr bool is_populated(uint64_t entry) { return entry >> 62 != 0; }  // Present or swapped.
}  // namespace entry

template <class Visit>
bool for_each_entry(Range pages, Visit visit) {
  std::array<uint64_t, 2048> entries;
  while (!pages.empty()) {
    const size_t wanted = std::min(entries.size(), pages.bytes() / kPageBytes);
    const long bytes = sys::call(SYS_pread64, file.get(), entries.data(), wanted * sizeof(uint64_t),
                                 pages.begin / kPageBytes * sizeof(uint64_t));
    if (bytes <= 0) return false;
    for (const uint64_t entry : std::span(entries.data(), bytes / sizeof(uint64_t))) {
      visit(Range{pages.begin, pages.begin + kPageBytes}, entry);
      pages.begin += kPageBytes;
    }
  }
  return true;
}

}  // namespace

bool scan(Range pages, const Query& query, FunctionRef<void(Range)> visit) {
  alignas(Region) std::array<std::byte, kBatch * sizeof(Region)> storage;  // Left uninitialised.
  ScanArguments arguments{
      .flags = (query.arm ? kArmMatching : 0) | (query.must_be_watched ? kCheckWatched : 0),
      .pages = pages,
      .regions = reinterpret_cast<Region*>(storage.data()),
      .capacity = kBatch,
      .inverted = query.without,
      .required = query.with | query.without,
      .any_of = query.any_of,
      .returned = query.with,  // The kernel has a fast path for kWritten alone.
  };
  while (!arguments.pages.empty()) {
    const long count = sys::call(SYS_ioctl, file.get(), kScanRequest, &arguments);
    if (count < 0) return false;
    for (const Region& region : std::span(arguments.regions, count)) visit(region.pages);
    arguments.pages.begin = arguments.walk_end;
  }
  return true;
}

bool read_populated(Range pages, FunctionRef<void(Range)> visit) {
  RunJoiner runs(visit);
  return for_each_entry(pages, [&](Range page, uint64_t entry) {
    if (entry::is_populated(entry) && (entry & entry::kFileOrShared) == 0) runs.add(page);
  });
}

bool is_exclusive(Range pages) {
  bool exclusive = true;
  const bool is_read = for_each_entry(pages, [&](Range /*page*/, uint64_t entry) {
    exclusive &= !entry::is_populated(entry) || (entry & entry::kExclusive) != 0;
  });
  return is_read && exclusive;
}

void close_in_copy() { file.close(); }

bool is_available() { return file.get() >= 0; }

}  // namespace g1gc::pagemap
