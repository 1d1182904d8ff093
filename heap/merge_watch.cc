#include "heap/merge_watch.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <array>

#include "base/syscall.h"

namespace g1gc::heap {
namespace {

constinit bool trusts_times = false;

bool clear_time(int file) {
  constexpr std::array<timespec, 2> kEpoch{};
  return sys::call(SYS_utimensat, file, nullptr, kEpoch.data(), 0) == 0;
}

bool is_time_clear(int file) {
  struct stat status {};
  return sys::call(SYS_fstat, file, &status) == 0 && status.st_mtim.tv_sec == 0 &&
         status.st_mtim.tv_nsec == 0;
}

// Linux does this for memory files, but does not promise to. No group lies at the file's start.
bool faults_set_time(int file) {
  const long page = sys::call(SYS_mmap, own_memory::claim_addresses(kPageBytes), kPageBytes,
                              PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (sys::failed(page)) return false;
  const bool was_cleared = clear_time(file);
  const bool was_written = sys::call(SYS_madvise, page, kPageBytes, MADV_POPULATE_WRITE) == 0;
  sys::call(SYS_munmap, page, kPageBytes);
  return was_cleared && was_written && !is_time_clear(file);
}

}  // namespace

MergeWatch::MergeWatch(Barrier& barrier, bool whole) : barrier_(barrier) {
  if (!whole || !has_shared_merges() || barrier.kind() != BarrierKind::kUffd) return;
  for (size_t index = 0; index < kMergeFiles; ++index) {
    const int file = merge_file(index);
    skipped_[index] = file >= 0 && quiet_[index] && is_time_clear(file);
    if (skipped_[index]) continue;
    trusts_times = trusts_times || (file >= 0 && faults_set_time(file));
    quiet_[index] = file >= 0 && trusts_times && clear_time(file);
  }
}

void MergeWatch::harvest(Range units, FunctionRef<void(Range)> on_written) const {
  if (!has_shared_merges()) return barrier_.harvest(units, on_written);
  // A page that cannot be armed is reported too.
  const auto report = [&](Range pages) {
    for (size_t unit = unit_index(pages.begin); unit_address(unit) < pages.end; ++unit) {
      if (const std::optional<size_t> file = shared_file_of_unit(unit)) quiet_[*file] = false;
    }
    on_written(pages);
  };
  const auto is_skipped = [&](size_t unit) {
    const std::optional<size_t> file = shared_file_of_unit(unit);
    return file && skipped_[*file];
  };
  for (size_t unit = unit_index(units.begin), end = unit_index(units.end); unit < end; ++unit) {
    const size_t first = unit;
    while (unit < end && !is_skipped(unit)) ++unit;
    if (unit != first) barrier_.harvest({unit_address(first), unit_address(unit)}, report);
  }
}

}  // namespace g1gc::heap
