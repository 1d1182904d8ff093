#include "heap/thread_cache.h"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "base/own_memory.h"
#include "heap/ledger.h"
#include "heap/mprotect_barrier.h"
#include "heap/span_pool.h"

namespace g1gc::heap {
namespace {

constexpr int64_t kReportBytes = 32 * kKiB;
constexpr uint16_t kFirstRefillSlots = 4;
constexpr size_t kPrefetchedBytes = 4 * kKiB;

// libc frees a few blocks on behalf of a thread after its destructors have run. A cache made for
// those would never be given back.
constexpr uint32_t kFreesBeforeCaching = 64;

constexpr size_t kSlotsPerCache = [] {
  size_t total = 0;
  for (size_t bin = 0; bin < kBinCount; ++bin) total += class_of_bin(bin).cache_slots;
  return total;
}();

// Guarded by the heap lock. Caches are never unmapped.
constinit std::atomic<ThreadCache*> all_caches{nullptr};
constinit ThreadCache* spare_caches = nullptr;
constinit pthread_key_t exit_key = 0;
constinit bool has_exit_key = false;

G1GC_THREAD_LOCAL bool thread_is_exiting = false;
G1GC_THREAD_LOCAL uint32_t uncached_frees = 0;

// Writes `count` neighbouring slots downward from `end`, with one vector addition and store each.
CachedSlot* push_run(CachedSlot first, size_t block_bytes, size_t count, CachedSlot* end) {
  using Pair = uintptr_t __attribute__((vector_size(sizeof(CachedSlot))));
  Pair slot{address_of(first.block), address_of(first.state)};
#pragma GCC unroll 4
  for (; count != 0; --count, slot += Pair{block_bytes, 1}) std::memcpy(--end, &slot, sizeof slot);
  return end;
}

// Caches up to `wanted` free slots from `cursor` on, lowest address last in memory, below `end`.
size_t claim_slots(Span& span, uint16_t& cursor, size_t wanted, CachedSlot* end) {
  const size_t block_bytes = span.unit().block_bytes;
  char* const blocks = pointer_to<char>(span.range().begin);
  State* const states = span.states();
  CachedSlot* out = end;
  size_t index = cursor;
  while (wanted != 0 && index < span.blocks) {
    const size_t base = align_down(index, kGroupStates);
    const unsigned vacant = lane_bits(matching(load_group(states + base), ~3, 0)) >> (index - base);
    if (vacant == 0) {
      index = base + kGroupStates;
      continue;
    }
    // A whole run at a time, so that it is cleared with one call.
    const size_t first = index + __builtin_ctz(vacant);
    const size_t limit = std::min<size_t>(first + wanted, span.blocks);
    bool stale = false;
    for (index = first; index < limit;) {
      const size_t group_base = align_down(index, kGroupStates);
      const StateGroup group = load_group(states + group_base);
      const unsigned run =
          __builtin_ctz(~(lane_bits(matching(group, ~3, 0)) >> (index - group_base)));
      const unsigned unclean = ~lane_bits(matching(group, UINT8_MAX, 0)) >> (index - group_base);
      stale = stale || (unclean & ((1U << run) - 1)) != 0;
      index = std::min(index + run, limit);
      if (index != group_base + kGroupStates) break;
    }
    std::memset(states + first, state::kCached, index - first);
    if (stale) std::memset(blocks + first * block_bytes, 0, (index - first) * block_bytes);
    out = push_run({blocks + first * block_bytes, states + first}, block_bytes, index - first, out);
    wanted -= index - first;
  }
  cursor = static_cast<uint16_t>(index);
  // The next refill will clear what follows, if it is as empty.
  if (index < span.blocks && states[index] == state::kStale) {
    const size_t bytes = std::min((end - out) * block_bytes, kPrefetchedBytes);
    for (size_t offset = 0; offset < bytes; offset += 64) {
      __builtin_prefetch(blocks + index * block_bytes + offset, 1, 2);
    }
  }
  span.free_blocks.fetch_sub(static_cast<int32_t>(end - out), std::memory_order_relaxed);
  return end - out;
}

}  // namespace

constinit ThreadCache ThreadCache::absent_;

ThreadCache* ThreadCache::attach() {
  if (current_ != &absent_) [[likely]] {
    return current_;
  }
  if (thread_is_exiting) return nullptr;
  {
    const Locked locked(heap_lock);
    if (spare_caches == nullptr) {
      void* memory = own_memory::map(sizeof(ThreadCache) + kSlotsPerCache * sizeof(CachedSlot));
      if (memory == nullptr) return nullptr;
      spare_caches = new (memory) ThreadCache;
      spare_caches->fast_bytes_ = uses_mprotect() ? kSmallestLibcBufferBytes : kLookupBytes;
      spare_caches->next_ = all_caches;
      all_caches = spare_caches;
    }
    current_ = std::exchange(spare_caches, spare_caches->next_spare_);
    if (!has_exit_key) has_exit_key = pthread_key_create(&exit_key, detach) == 0;
  }
  if (has_exit_key) pthread_setspecific(exit_key, current_);  // May allocate.
  return current_;
}

void ThreadCache::detach(void* /*cache*/) {
  renew_budget(0);
  ThreadCache* cache = std::exchange(current_, &absent_);
  thread_is_exiting = true;
  cache->flush();
  const Locked locked(heap_lock);
  cache->next_spare_ = std::exchange(spare_caches, cache);
}

void* ThreadCache::allocate(size_t bin) {
  ThreadCache* cache = attach();
  if (cache == nullptr) return allocate_uncached(bin);
  Stack& stack = cache->stacks_[bin];
  return stack.top != stack.bottom || cache->refill(bin) ? pop(stack) : nullptr;
}

void* ThreadCache::allocate_uncached(size_t bin) {
  const NoStop no_stop;
  Span* span = exchange_span(nullptr, bin);
  if (span == nullptr) return nullptr;
  CachedSlot slot{};
  Stack stack{&slot + 1, &slot, &slot + 1, span};
  uint16_t cursor = 0;
  const size_t claimed = claim_slots(*span, cursor, 1, stack.top);
  G1GC_CHECK(claimed == 1);
  return_span(*span);
  ledger.eden.add(size_t{class_of_bin(bin).block_bytes});
  return pop(stack);
}

void ThreadCache::give_room(size_t bin) {
  Stack& stack = stacks_[bin];
  stack.top = stack.bottom = reinterpret_cast<CachedSlot*>(this + 1) + carved_slots_;
  stack.limit = stack.bottom + class_of_bin(bin).cache_slots;
  carved_slots_ += class_of_bin(bin).cache_slots;
}

bool ThreadCache::refill(size_t bin) {
  const NoStop no_stop;
  Stack& stack = stacks_[bin];
  Refill& refill = refills_[bin];
  const SizeClass& size_class = class_of_bin(bin);
  if (stack.bottom == nullptr) give_room(bin);
  const auto most = static_cast<uint16_t>((size_class.cache_slots + 1) / 2);
  const bool is_busy = refill.slots == most;
  refill.slots = std::min(most, std::max<uint16_t>(kFirstRefillSlots, 2 * refill.slots));

  CachedSlot* const end = stack.bottom + refill.slots;
  size_t count = 0;
  if (stack.source != nullptr) {
    count = claim_slots(*stack.source, refill.cursor, refill.slots, end);
  }
  while (count == 0) {
    stack.source = exchange_span(stack.source, bin);
    if (stack.source == nullptr) return false;
    refill.cursor = 0;
    count = claim_slots(*stack.source, refill.cursor, refill.slots, end);
  }
  if (count < refill.slots) std::copy(end - count, end, stack.bottom);
  stack.top = stack.bottom + count;
  // Many threads with a few blocks each share spans.
  if (!is_busy) return_span(*std::exchange(stack.source, nullptr));
  unreported_eden_bytes_ += static_cast<int64_t>(count * size_class.block_bytes);
  report_when_due();
  return true;
}

void ThreadCache::take_back(const Slot& slot, State former) {
  const bool has_cache = current_ != &absent_ || ++uncached_frees > kFreesBeforeCaching;
  ThreadCache* cache = has_cache ? attach() : nullptr;
  const bool aged = state::is_aged(former);
  if (cache != nullptr && !aged) {
    const size_t bin = unit_at(unit_index(slot.range.begin)).bin;
    Stack& stack = cache->stacks_[bin];
    if (stack.bottom == nullptr) cache->give_room(bin);
    if (stack.top == stack.limit) cache->release_oldest(bin, (stack.top - stack.bottom + 1) / 2);
    *stack.top++ = {pointer_to(slot.range.begin), slot.state};
    return;
  }
  // An aged slot is not cached, because only a span in the young set may hold a new block.
  state::store(slot.state, state::kFree);
  count_freed(*slot.span, 1);
  if (cache == nullptr) {
    (aged ? ledger.aged : ledger.eden).subtract(slot.range.bytes());
  } else {
    cache->unreported_aged_bytes_ -= static_cast<int64_t>(slot.range.bytes());
    cache->report_when_due();
  }
}

void ThreadCache::release_oldest(size_t bin, size_t count) {
  Stack& stack = stacks_[bin];
  CachedSlot* const end = stack.bottom + count;
  for (CachedSlot* slot = stack.bottom; slot != end;) {
    const size_t unit = unit_index(address_of(slot->block));
    const CachedSlot* const first = slot;
    for (; slot != end && unit_index(address_of(slot->block)) == unit; ++slot) {
      state::store(slot->state, state::kFree);
    }
    count_freed(span_of(unit_at(unit)), slot - first);
  }
  stack.top = std::copy(end, stack.top, stack.bottom);
  unreported_eden_bytes_ -= static_cast<int64_t>(count * class_of_bin(bin).block_bytes);
  report_when_due();
}

void ThreadCache::flush() {
  const NoStop no_stop;
  for (size_t bin = 0; bin < kBinCount; ++bin) {
    Stack& stack = stacks_[bin];
    if (stack.top != stack.bottom) release_oldest(bin, stack.top - stack.bottom);
    if (stack.source != nullptr) return_span(*std::exchange(stack.source, nullptr));
  }
  refills_ = {};
  report();
}

void ThreadCache::flush_current() {
  if (current_ != &absent_) current_->flush();
}

void ThreadCache::report_when_due() {
  if (std::abs(unreported_eden_bytes_) - unreported_aged_bytes_ >= kReportBytes) report();
}

void ThreadCache::report() {
  ledger.eden.add(std::exchange(unreported_eden_bytes_, 0));
  if (unreported_aged_bytes_ != 0) ledger.aged.add(std::exchange(unreported_aged_bytes_, 0));
}

bool ThreadCache::charge(size_t size) {
  ThreadCache* cache = attach();
  return cache != nullptr && (cache->budget_bytes_ -= static_cast<int64_t>(size)) < 0;
}

size_t ThreadCache::renew_budget(int64_t bytes) {
  ThreadCache* cache = attach();
  if (cache == nullptr) return 0;
  const auto spent = static_cast<size_t>(cache->granted_bytes_ - cache->budget_bytes_);
  cache->spent_bytes_ += spent;
  cache->granted_bytes_ = cache->budget_bytes_ = bytes;
  return spent;
}

size_t ThreadCache::requested_bytes() {
  size_t total = 0;
  for (const ThreadCache* cache = all_caches; cache != nullptr; cache = cache->next_) {
    total +=
        cache->spent_bytes_ + static_cast<size_t>(cache->granted_bytes_ - cache->budget_bytes_);
  }
  return total;
}

}  // namespace g1gc::heap
