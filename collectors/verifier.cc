// Marks are complete if no root and no surviving block holds a block that is about to die: along
// any path from a root to such a block, one step would do so. That is checked word by word, with no
// queue, no card and no barrier. A snapshot's marks arrive when the heap has moved on, so they are
// held against a trace made as it was taken.
#include "collectors/verifier.h"

#include <algorithm>
#include <climits>

#include "base/check.h"
#include "base/format.h"
#include "base/range_set.h"
#include "collectors/verifier/page_copies.h"
#include "collectors/verifier/words.h"
#include "heap/address_space.h"
#include "heap/sweep.h"
#include "scanner/kernel_buffers.h"
#include "scanner/roots/mappings.h"
#include "scanner/roots/requests.h"
#include "scanner/world.h"

namespace g1gc::collectors::verifier {
namespace {

using heap::Slot;
using heap::Span;
using scanner::Target;
namespace state = heap::state;
namespace unit_flag = heap::unit_flag;

// What a stopped thread may use of its stack while it waits.
constexpr size_t kWaitingStackBytes = 8 * kKiB;

struct Edge {
  uintptr_t place;  // Zero if unknown.
  uintptr_t block;
};

constinit PageCopies copies;
constinit RangeSet restless;              // What can change although the world is stopped.
constinit PageVector<uint8_t> reachable;  // As the snapshot was taken: a bit for each state.

bool was_reachable(const heap::State* slot) {
  const size_t index = address_of(slot) - address_map::kStates;
  return (reachable[index / CHAR_BIT] >> index % CHAR_BIT & 1) != 0;
}

void note_reachable(const heap::State* slot) {
  const size_t index = address_of(slot) - address_map::kStates;
  reachable[index / CHAR_BIT] |= 1U << index % CHAR_BIT;
}

void require_memory(bool succeeded) {
  if (!succeeded) die("verification ran out of memory");
}

void find_restless_memory(const Pause& pause) {
  namespace mappings = scanner::mappings;
  const auto add = [](Range range) { require_memory(restless.add(range)); };
  restless.clear();
  scanner::for_each_kernel_buffer(add, mappings::kUserSpace);
  const auto add_shared = [&](const mappings::Mapping& mapping) {
    if (!mapping.range.overlaps(address_map::kOurs)) add(mapping.range);
  };
  if (!mappings::for_each(mappings::kUserSpace, mappings::Only::kShared, add_shared)) {
    add(mappings::kUserSpace);
  }
  for (const Range range : pause.held_ranges()) add(range.clipped_to(heap::extent()));
  const Range requests = scanner::requests::unfinished();
  for_each_pointer(requests, requests,
                   [&](uintptr_t /*place*/, const Slot& buffer) { add(buffer.range); });
  for (const scanner::StoppedThread& thread : scanner::stopped_threads()) {
    for (const uintptr_t top : {thread.stack_pointer, thread.registers.begin}) {
      add({minus_or_zero(top, kWaitingStackBytes), top});
    }
  }
}

bool is_restless(uintptr_t place) { return restless.overlaps({place, place + kWordBytes}); }

void describe_block(Text& text, const Slot& slot) {
  text << (state::is_tenured(*slot.state) ? "tenured" : "young") << " block 0x"
       << Hex{slot.range.begin} << " of " << slot.range.bytes() << " bytes";
}

[[noreturn]] void blame(std::string_view collection, Edge edge) {
  FixedText<256> text;
  text << "verification failed: the " << collection << " missed the ";
  describe_block(text, heap::find_slot(edge.block));
  if (edge.place == 0) die(text.view());
  text << ", held by the word at 0x" << Hex{edge.place} << " in ";
  if (const Slot referrer = heap::find_slot(edge.place); referrer.span != nullptr) {
    text << "the ";
    describe_block(text, referrer);
  } else {
    text << "a root";
  }
  die(text.view());
}

// For an allocated block.
bool is_about_to_die(Target target, const Span& span, const heap::State* slot) {
  if (target == Target::kCycle) {
    return state::is_tenured(*slot) && span.has(unit_flag::kInCycle) &&
           *heap::cycle_mark_of(slot) == 0;
  }
  return (*slot & state::kMarked) == 0 && (target == Target::kAll || !state::is_tenured(*slot));
}

bool was_missed(const Span& span, const heap::State* slot) {
  return is_about_to_die(Target::kCycle, span, slot) && was_reachable(slot);
}

// Returns if the snapshot went wrong at a root, or at a word that has changed since.
void blame_a_marked_holder() {
  heap::for_each_span(unit_flag::kInCycle, [](const Span& span) {
    for (size_t index = 0; index < span.blocks; ++index) {
      if (*heap::cycle_mark_of(span.states() + index) != heap::cycle_mark::kTraced) continue;
      const Range holder = span.block(index);
      for_each_pointer(holder, holder, [](uintptr_t place, const Slot& block) {
        if (was_missed(*block.span, block.state)) blame("snapshot", {place, block.range.begin});
      });
    }
  });
}

template <class Visit>
void for_each_page(Range range, Visit visit) {
  for (uintptr_t page = align_down(range.begin, kPageBytes); page < range.end; page += kPageBytes) {
    visit(Range{page, page + kPageBytes});
  }
}

class MarkCheck {
 public:
  explicit MarkCheck(Target target) : target_(target) {}

  void check_root(Range range, bool is_tracked) const {
    if (!is_tracked || target_ != Target::kYoung) return check(range, range, false);
    for_each_page(range, [&](Range page) {
      if (copies.has_changed(page.begin)) check(range, page, true);
    });
  }

  void check_span(const Span& span) const {
    if (span.has(unit_flag::kUnscanned)) return;
    const bool is_young_trace = target_ == Target::kYoung;
    for (size_t index = 0; index < span.blocks; ++index) {
      const heap::State* slot = span.states() + index;
      if (!state::is_live(*slot) || is_about_to_die(target_, span, slot)) continue;
      if (is_young_trace && state::is_tenured(*slot)) continue;
      check(span.block(index), span.block(index), false);
    }
    if (is_young_trace && span.has(unit_flag::kTenured)) check_tenured_blocks(span);
  }

 private:
  void check_tenured_blocks(const Span& span) const {
    for_each_page(span.range(), [&](Range page) {
      if (!copies.has_changed(page.begin)) return;
      const size_t last = std::min<size_t>(span.unit().block_index(page.end - 1), span.blocks - 1);
      for (size_t index = span.unit().block_index(page.begin); index <= last; ++index) {
        if (state::is_tenured(span.states()[index])) check(span.block(index), page, true);
      }
    });
  }

  void check(Range source, Range part, bool is_watched) const {
    for_each_pointer(source, part, [&](uintptr_t place, const Slot& block) {
      if (!is_about_to_die(target_, *block.span, block.state)) return;
      if (is_restless(place) || (is_watched && !copies.is_owed(place))) return;
      blame(name(), {place, block.range.begin});
    });
  }

  std::string_view name() const {
    if (target_ == Target::kCycle) return "concurrent cycle";
    return target_ == Target::kYoung ? "young collection" : "full collection";
  }

  Target target_;
};

}  // namespace

void check_marks(const Pause& pause, Target target) {
  find_restless_memory(pause);
  const MarkCheck check(target);
  for (const scanner::Root& root : pause.roots()) check.check_root(root.range, root.tracked);
  for (const Range range : pause.held_ranges()) check.check_root(range, false);
  heap::for_each_span(unit_flag::kInUse, [&](const Span& span) { check.check_span(span); });
}

void note_snapshot(const Pause& pause) {
  find_restless_memory(pause);
  reachable.release();
  require_memory(reachable.resize(heap::state_table_bytes() / CHAR_BIT));
  PageVector<Range> pending;
  const auto follow = [&](Range source) {
    for_each_pointer(source, source, [&](uintptr_t place, const Slot& block) {
      if (was_reachable(block.state) || is_restless(place)) return;
      note_reachable(block.state);
      if (!block.span->has(unit_flag::kUnscanned)) require_memory(pending.push_back(block.range));
    });
  };
  for (const scanner::Root& root : pause.roots()) follow(root.range);
  for (const Range range : pause.held_ranges()) follow(range);
  while (!pending.empty()) {
    const Range block = pending.back();
    pending.truncate(pending.size() - 1);
    follow(block);
  }
  pending.release();
}

// A slot that has been reused since holds a block that is young or spared.
void check_snapshot_marks() {
  heap::for_each_span(unit_flag::kInCycle, [](const Span& span) {
    for (size_t index = 0; index < span.blocks; ++index) {
      if (!was_missed(span, span.states() + index)) continue;
      blame_a_marked_holder();
      blame("snapshot", {0, span.block(index).begin});
    }
  });
  reachable.release();
}

void note_pause_end(const Pause& pause) {
  for (const scanner::Root& root : pause.roots()) {
    if (root.tracked) require_memory(copies.renew(root.range.pages_touched()));
  }
  heap::for_each_span(unit_flag::kTenured, [](const Span& span) {
    if (!span.has(unit_flag::kUnscanned)) require_memory(copies.renew(span.range()));
  });
  copies.finish_renewal();
}

}  // namespace g1gc::collectors::verifier
