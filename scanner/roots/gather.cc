// Gathers the roots. Nothing is missed, because the scan starts from every page that the program
// has written, whoever mapped it, and takes away only our own memory and dead frames. To those
// pages it adds what is not in memory: registers, and pointers lent to the kernel.
#include "base/address_map.h"
#include "base/own_module.h"
#include "base/page_vector.h"
#include "base/pagemap.h"
#include "base/range_set.h"
#include "scanner/fault_guard.h"
#include "scanner/filter.h"
#include "scanner/roots.h"
#include "scanner/roots/clean_files.h"
#include "scanner/roots/exposure.h"
#include "scanner/roots/io_uring.h"
#include "scanner/roots/kernel_aio.h"
#include "scanner/roots/loans.h"
#include "scanner/roots/mappings.h"
#include "scanner/roots/notes.h"
#include "scanner/roots/orphaned_loans.h"
#include "scanner/roots/populated.h"
#include "scanner/roots/requests.h"
#include "scanner/roots/stacks.h"
#include "scanner/roots/tracking.h"
#include "scanner/world.h"

namespace g1gc::scanner {
namespace {

// Walking a frame takes about a quarter of a microsecond.
constexpr size_t kFramesInYoungPause = 256;
constexpr size_t kFramesInFullPause = 8192;

constexpr size_t kPausesPerSurvey = 128;

class Gathering {
 public:
  bool run(RootScope scope, bool track, RootSet& result) {
    reset();
    const bool is_tracking = tracking::harvest(track, written_pages_);
    list_shared(result);
    if (loans::some_were_lost()) {
      result.obstacle = "there was no memory to record a pointer that the kernel holds";
      return false;
    }
    if (!complete_) return false;
    const bool surveys_files = pauses_++ % kPausesPerSurvey == 0;
    if (!surveys_files) clean_files::add_unchanged(skipped_);
    complete_ &=
        find_private_pages(skipped_, is_tracking ? Watched::kNo : Watched::kEither, untracked_);
    if (is_tracking && scope == RootScope::kAll) {
      complete_ &= find_private_pages(skipped_, Watched::kYes, tracked_);
    }
    if (!complete_) return false;
    if (surveys_files) clean_files::survey(untracked_);

    find_dead_frames(stopped_threads(), untracked_,
                     scope == RootScope::kAll ? kFramesInFullPause : kFramesInYoungPause,
                     left_out_);
    for (const RangeSet* pages : {&untracked_, &shared_, &written_pages_, &tracked_}) {
      for (const Range run : *pages) probe(run);
    }
    complete_ &= exposure::expose(notes::unreadable_heap.get(), exposed_);

    add_roots(scope);
    track_more();
    result.roots = {roots_.data(), roots_.size()};
    result.written = {written_.data(), written_.size()};
    return complete_;
  }

 private:
  void reset() {
    mappings::forget();
    for (RangeSet* set :
         {&skipped_, &shared_, &untracked_, &tracked_, &written_pages_, &left_out_, &exposed_}) {
      set->clear();
    }
    roots_.clear();
    written_.clear();
    complete_ = skipped_.add(address_map::kOurs) && skipped_.add(own_module().pages_touched());
  }

  void list_shared(RootSet& result) {
    const auto add = [&](const mappings::Mapping& mapping) {
      if (mapping.range.overlaps(address_map::kOurs)) return;
      if (mapping.backing == mappings::Backing::kIoUring && !io_uring::is_observed(mapping.inode)) {
        result.obstacle = "the program submits to io_uring by inline system calls";
        complete_ = false;
      }
      complete_ &= skipped_.add(mapping.range);
      for_each_shared_part(mapping, [&](Range part) { complete_ &= shared_.add(part); });
    };
    if (!mappings::for_each(mappings::kUserSpace, mappings::Only::kShared, add)) complete_ = false;
  }

  // Touching each page finds the unreadable ones for less than asking about each mapping would.
  void probe(Range run) {
    volatile uintptr_t page = run.begin;
    const auto touch_the_rest = [&] {
      while (page < run.end) {
        *pointer_to<volatile char>(page);
        find_ended_thread(page, left_out_);
        page = page + kPageBytes;
      }
    };
    while (!run_guarded(touch_the_rest)) {
      const Range faulting{page, page + kPageBytes};
      if (!exposed_.overlaps(faulting)) {
        complete_ &= exposure::expose(faulting, exposed_);
        if (exposed_.overlaps(faulting)) continue;
      }
      // A guard page, or one past the end of its file. It holds nothing.
      complete_ &= left_out_.add(faulting);
      page = faulting.end;
    }
  }

  // A pointer may straddle the edge between pages that are read now and a tracked one that is not.
  Range widened(Range range) const {
    const auto is_tracked = [&](uintptr_t address) {
      return tracking::extent().contains(address) && !left_out_.contains(address);
    };
    if (is_tracked(range.begin - 1)) range.begin -= kOverlapBytes;
    if (is_tracked(range.end)) range.end += kOverlapBytes;
    return range;
  }

  void add_roots(RootScope scope) {
    const auto add = [&](Root root) { complete_ &= roots_.push_back(root); };
    const auto is_inherited = [&](Range range) {
      return !exposed_.overlaps(range) && !notes::not_inherited.get().overlaps(range);
    };
    const auto for_each_part = [&](const RangeSet& pages, auto visit) {
      for (const Range run : pages) left_out_.for_each_gap(run, visit);
    };
    for_each_part(untracked_, [&](Range part) { add({widened(part), is_inherited(part), false}); });
    for_each_part(tracked_, [&](Range part) {
      add({widened(part), is_inherited(part), !exposed_.overlaps(part)});
    });
    for_each_part(shared_, [&](Range part) { add({part}); });
    for_each_part(written_pages_,
                  [&](Range part) { complete_ &= written_.push_back(widened(part)); });
    for (const StoppedThread& thread : stopped_threads()) add({thread.registers});
    add({loans::placed_values()});
    for (const Range values : orphaned_loans::values()) add({values});
    add({loans::values_in_transit(scope == RootScope::kAll)});
    io_uring::forget_unmapped();
    kernel_aio::reap_all();
    add({requests::unfinished()});
  }

  // Stacks have to be cut, and what is tracked must stay readable.
  void track_more() {
    for (const StoppedThread& thread : stopped_threads()) {
      complete_ &= left_out_.add({thread.stack_pointer, thread.stack_pointer + 1});
    }
    for (const Range range : exposed_) {
      tracking::distrust(range);
      complete_ &= left_out_.add(range);
    }
    if (complete_) tracking::adopt(untracked_, left_out_);
  }

  size_t pauses_ = 0;
  bool complete_ = true;
  RangeSet skipped_;  // Not private memory of the program's.
  RangeSet shared_;
  RangeSet untracked_;
  RangeSet tracked_;
  RangeSet written_pages_;
  RangeSet left_out_;  // Dead or unreadable.
  RangeSet exposed_;
  PageVector<Root> roots_;
  PageVector<Range> written_;
};

constinit Gathering gathering;

}  // namespace

bool gather_roots(RootScope scope, bool track, RootSet& result) {
  result = {};
  if (gathering.run(scope, track, result)) return true;
  // The writes that were harvested are lost to the caller.
  tracking::distrust(mappings::kUserSpace);
  return false;
}

void release_roots() { exposure::restore_all(); }

void open_root_sources() {
  mappings::open();
  pagemap::is_available();
}

}  // namespace g1gc::scanner
