#include "heap/blocks.h"

#include <algorithm>
#include <cstring>

#include "base/no_stop.h"
#include "heap/ledger.h"
#include "heap/thread_cache.h"

namespace g1gc::heap {
namespace {

constinit std::atomic<DeathListener> death_listener{nullptr};

State state_of(const Slot& slot) {
  return slot.span != nullptr ? state::load(slot.state) : state::kFree;
}

Slot slot_starting_at(const void* block) {
  const Slot slot = find_slot(address_of(block));
  return slot.range.begin == address_of(block) ? slot : Slot{};
}

FreeResult judge(State state) {
  if (state::is_live(state) && (state & state::kFlagged) == 0) return FreeResult::kDone;
  if (state::is_live(state) || state == state::kReclaimed) {
    ++ledger.hidden_pointer_frees;
    return FreeResult::kHiddenPointer;
  }
  ++ledger.invalid_frees;
  return FreeResult::kInvalid;
}

void report_free(const Slot& slot, State state) {
  if ((state & state::kAnnotated) == 0) return;
  report_death(slot.range,
               (state & state::kFlagged) != 0 ? Death::kFreedWhileFlagged : Death::kFreed);
}

}  // namespace

void* allocate(const Request& request) {
  if (request.size >= kMaxClassBytes || request.alignment > kUnitBytes) {
    return allocate_humongous(request.size, request.alignment, request.contents, request.fill);
  }
  const size_t size_class = aligned_class_for(request.size, request.alignment);
  void* block = ThreadCache::allocate(bin_for(size_class, request.contents));
  if (block != nullptr && request.fill == Fill::kZero) std::memset(block, 0, request.size);
  return block;
}

FreeResult free_block(void* block) {
  const NoStop no_stop;
  const Slot slot = slot_starting_at(block);
  const State former = state_of(slot);
  if (state::is_live(former)) [[likely]] {
    state::store(slot.state, state::kCached);
    report_free(slot, former);
    if (slot.span->unit().is_humongous()) {
      free_humongous(*slot.span, former);
    } else {
      ThreadCache::take_back(slot, former);
    }
  }
  return judge(former);
}

FreeResult ignore_free(void* block) {
  if (ThreadCache::plain_block_bytes(block) != 0) return FreeResult::kDone;
  const Slot slot = slot_starting_at(block);
  const State former = state_of(slot);
  if (state::is_live(former) && (former & state::kNotes) != 0) {
    __atomic_fetch_and(slot.state, static_cast<State>(~state::kNotes), __ATOMIC_RELAXED);
    report_free(slot, former);
  }
  return judge(former);
}

size_t usable_bytes(const void* block) {
  if (const size_t bytes = ThreadCache::plain_block_bytes(block)) return bytes - 1;
  const Slot slot = slot_starting_at(block);
  return state::is_live(state_of(slot)) ? slot.range.bytes() - 1 : 0;
}

Contents contents_of(const void* block) {
  const bool is_unscanned = (flags_at(unit_index(address_of(block))) & unit_flag::kUnscanned) != 0;
  return is_unscanned ? Contents::kUnscanned : Contents::kScanned;
}

bool resize_in_place(void* block, size_t size) {
  const Slot slot = slot_starting_at(block);
  // Such a block moves, so that freeing it tells those who are interested.
  const bool gives_up_pages = size + kUnitBytes < slot.range.bytes();
  if ((state_of(slot) & state::kFlagged) != 0) return false;
  if ((state_of(slot) & state::kAnnotated) != 0 && gives_up_pages) return false;
  if (slot.span->unit().is_humongous()) return resize_humongous(*slot.span, size);
  return suits_slot(size, slot.range.bytes());
}

Range find_block(uintptr_t address) {
  const Slot slot = find_slot(address);
  return state::is_live(state_of(slot)) ? slot.range : Range{};
}

bool is_flagged(uintptr_t block) {
  const State state = state_of(find_slot(block));
  return state::is_live(state) && (state & state::kFlagged) != 0;
}

bool is_annotated(uintptr_t block) {
  const State state = state_of(find_slot(block));
  return state::is_live(state) && (state & state::kAnnotated) != 0;
}

void annotate(uintptr_t block) {
  const Slot slot = find_slot(block);
  if (state::is_live(state_of(slot))) {
    __atomic_fetch_or(slot.state, state::kAnnotated, __ATOMIC_RELAXED);
  }
}

void set_death_listener(DeathListener listener) { death_listener = listener; }

void report_death(Range block, Death death) {
  if (const DeathListener listener = death_listener) listener(block, death);
}

}  // namespace g1gc::heap
