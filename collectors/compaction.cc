#include "collectors/compaction.h"

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/proc.h"
#include "collectors/policy/collection_set.h"
#include "heap/occupancy.h"
#include "heap/unit_pool.h"
#include "scanner/roots/requests.h"
#include "scanner/thread_record.h"

namespace g1gc::collectors {
namespace {

using heap::Span;

constexpr size_t kUsualMappingLimit = 65'530;

// A group must free this much beyond what returning its empty pages would.
constexpr size_t kLeastSavedPages = heap::kUnitPages / 4;

// Stress merges whatever fits, worth it or not.
bool is_forced() { return options().stress_bytes != 0; }

int64_t goal_ns() { return static_cast<int64_t>(std::min(options().pause_ms, 1e9) * kNsPerMs); }

// A third of the system's limit, and half of what the process has left of it.
size_t mapping_allowance() {
  size_t limit = kUsualMappingLimit;
  size_t used = 0;
  proc::for_each_line("sys/vm/max_map_count",
                      [&](std::string_view line) { limit = proc::take_number(line); });
  proc::for_each_line("thread-self/maps", [&](std::string_view /*line*/) { ++used; });
  const size_t others = minus_or_zero(used, heap::merge_mappings());
  return std::min(limit / 3, minus_or_zero(limit, others) / 2);
}

// Visits the region's spans that are at most half full and have pages of their own.
template <class Visit>
void for_each_sparse(size_t region, Visit visit) {
  heap::for_each_span_of_region(heap::unit_flag::kTenured, region, [&](const Span& span) {
    if (heap::is_mergeable(span) && span.place != Span::Place::kMerged &&
        2 * span.free_count() >= span.blocks) {
      visit(span);
    }
  });
}

// Zero in a dense region.
size_t mergeable_hole_bytes(size_t region) {
  policy::OldRegion holes;
  const Locked locked(heap::heap_lock);
  for_each_sparse(region, [&](const Span& span) {
    holes.reclaimable_bytes += span.free_count() * span.block_bytes();
  });
  return holes.is_dense() && !is_forced() ? 0 : holes.reclaimable_bytes;
}

bool is_worth_merging(std::span<Span* const> group) {
  size_t pages = 0;
  for (const Span* span : group) pages += heap::Occupancy(*span).pages(span->block_bytes());
  return group.size() > 1 && (pages >= heap::kUnitPages + kLeastSavedPages || is_forced());
}

// A thread that sleeps in a call through a pause may be waiting on a futex at any of these.
template <class Visit>
void for_each_call_argument(Visit visit) {
  scanner::ThreadRecord::for_each([&](const scanner::ThreadRecord& record) {
    for (const uintptr_t argument : record.call.arguments) {
      if (heap::contains(argument)) visit(argument);
    }
  });
}

}  // namespace

void Compaction::survey(size_t reused_soon_bytes) {
  if (!options().compact) return;
  search_.reset();
  unready_regions_.clear();
  heap::release_empty_merges();
  size_t hole_bytes = 0;
  for (size_t region = 0; region < heap::region_count(); ++region) {
    hole_bytes += mergeable_hole_bytes(region);
  }
  const bool merges_more = hole_bytes > reused_soon_bytes || is_forced();
  for (size_t region = 0; merges_more && region < heap::region_count(); ++region) {
    if (mergeable_hole_bytes(region) == 0 || !unready_regions_.push_back(region)) continue;
    const Locked locked(heap::heap_lock);
    for_each_sparse(region, [&](const Span& span) { search_.add(span); });
  }
  heap::for_each_span(heap::unit_flag::kTenured, [&](const Span& span) {
    if (heap::is_merged_in_vain(span) && !span.is_unwatchable) search_.add(span);
  });
  search_.start();
  if (!search_.is_done()) most_mappings_ = mapping_allowance();
}

bool Compaction::prepare_next() {
  if (unready_regions_.empty()) return false;
  heap::split_huge_page(unready_regions_.back());
  unready_regions_.truncate(unready_regions_.size() - 1);
  return true;
}

bool Compaction::wants_pause(int64_t last_pause_end_ns) const {
  // Young pauses are at their slowest while merged spans alternate with others.
  return has_work() && now_ns() - last_pause_end_ns >= goal_ns() / 2;
}

int64_t Compaction::deadline_ns(int64_t pause_start_ns) {
  return pause_start_ns + goal_ns() / 10 * 8;
}

bool Compaction::list_busy_memory() {
  // The kernel may choose the buffer of an asynchronous request itself.
  bool is_complete = scanner::requests::unfinished().empty();
  busy_.clear();
  scanner::for_each_kernel_buffer([&](Range buffer) { is_complete &= busy_.add(buffer); });
  for_each_call_argument([&](uintptr_t word) { is_complete &= busy_.add({word, word + 1}); });
  // A stopped thread may still be in its signal handler.
  for (const scanner::StoppedThread& thread : scanner::stopped_threads()) {
    is_complete &= busy_.add({thread.stack_pointer, thread.stack_pointer + 1});
  }
  return is_complete;
}

size_t Compaction::evacuate_group(heap::Sharing sharing, heap::Barrier* watching) {
  std::array<Span*, heap::kDeepestMerge> storage{};
  const auto copied = std::ranges::copy_if(search_.next_group(), storage.begin(), [&](Span* span) {
    return heap::is_mergeable(*span) && !busy_.overlaps(span->range());
  });
  const std::span<Span* const> group(storage.begin(), copied.out);
  if (is_worth_merging(group) && heap::merge_mappings() + 2 * group.size() <= most_mappings_) {
    return heap::merge_spans(group, sharing, watching);
  }
  for (Span* span : group) heap::separate_span(*span, watching);
  return 0;
}

size_t Compaction::evacuate(int64_t deadline_ns, bool takes_snapshots, heap::Barrier* watching) {
  if (!has_work()) return 0;
  const heap::Sharing sharing =
      takes_snapshots || sharing_bans != 0 ? heap::Sharing::kPrivate : heap::Sharing::kShared;
  size_t merged = 0;
  if (list_busy_memory()) {
    // At least one group, so that the work ends.
    do {
      merged += evacuate_group(sharing, watching);
    } while (has_work() && now_ns() < deadline_ns);
    if (has_work()) return merged;
  }
  search_.reset();
  return merged;
}

void Compaction::unshare(bool may_stop_world) {
  heap::unshare_merges([&] {
    // A wait that the stop interrupts starts again, on the new mapping.
    const bool is_stopped = may_stop_world && scanner::stop_world();
    for_each_call_argument(heap::wake_in_file);
    if (is_stopped) scanner::resume_world();
  });
}

}  // namespace g1gc::collectors
