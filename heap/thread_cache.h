// Each thread's stacks of slots at hand, and the fast paths of malloc and free.
//
// The fast paths need no protection from pauses. A collection never touches a cached slot, and one
// instruction turns it into a block or back while its address is in a register.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/compiler.h"
#include "heap/tables.h"

namespace g1gc::heap {

struct CachedSlot {
  void* block;
  State* state;
};

class ThreadCache {
 public:
  // 21 instructions. Null when the slow path is needed.
  G1GC_ALWAYS_INLINE static void* try_allocate(size_t size) {
    if (size >= current_->fast_bytes_) [[unlikely]] {
      return nullptr;
    }
    return try_pop(kClassByGranule[size / kGranuleBytes], size);
  }

  G1GC_ALWAYS_INLINE static void* try_allocate_aligned(size_t alignment, size_t size) {
    if ((size | (alignment - 1)) >= kLookupBytes) return nullptr;
    return try_pop(aligned_class_for(size, alignment), size);
  }

  // 33 instructions. False for all but a plain block that no collection has met.
  G1GC_ALWAYS_INLINE static bool try_free(void* block) {
    const uintptr_t offset = address_of(block) - bounds.begin;
    if (offset >= bounds.fast_free_bytes.load(std::memory_order_relaxed)) [[unlikely]] {
      return false;
    }
    const Unit& unit = unit_at(offset / kUnitBytes);
    const __uint128_t scaled = unit.scaled(address_of(block));
    Stack& stack = current_->stacks_[unit.bin];
    CachedSlot* top = stack.top;
    State* state = unit.states + static_cast<size_t>(scaled >> 64);
    // The fraction is below the reciprocal only at the start of a block.
    if (static_cast<uint64_t>(scaled) >= unit.reciprocal || top == stack.limit ||
        !state::replace_between_pauses(state, state::kEden, state::kCached)) [[unlikely]] {
      return false;
    }
    top->block = block;
    top->state = state;
    stack.top = top + 1;
    return true;
  }

  // The size of the slot if a small, scanned block without notes starts here, else zero.
  G1GC_ALWAYS_INLINE static size_t plain_block_bytes(const void* block) {
    if (!contains(address_of(block))) return 0;
    const Unit& unit = unit_at(unit_index(address_of(block)));
    const __uint128_t scaled = unit.scaled(address_of(block));
    const bool is_plain = static_cast<uint64_t>(scaled) < unit.reciprocal &&
                          unit.bin < kClassCount &&
                          (state::load(unit.states + static_cast<size_t>(scaled >> 64)) &
                           (state::kLive | state::kNotes)) == state::kLive;
    return is_plain ? unit.block_bytes : 0;
  }

  // Null when memory has run out.
  static void* allocate(size_t bin);

  // Takes a slot whose state was `former` and is now kCached. The caller is in a NoStop.
  static void take_back(const Slot& slot, State former);

  // Counts a request against the thread's budget, and says whether that is now spent. The fast path
  // declines the request that would spend it.
  static bool charge(size_t size);

  // Returns how much was requested under the old budget.
  static size_t renew_budget(int64_t bytes);

  // Gives back everything that the calling thread holds.
  static void flush_current();

  // By all threads, ever.
  static size_t requested_bytes();

 private:
  struct alignas(32) Stack {
    CachedSlot* top;
    CachedSlot* bottom;
    CachedSlot* limit;
    Span* source;  // Owned.
  };

  struct Refill {
    uint16_t cursor;  // The next state of the source to look at.
    uint16_t slots;   // Doubles with each refill, so that a rarely used class holds little.
  };

  G1GC_ALWAYS_INLINE static void* try_pop(size_t bin, size_t size) {
    ThreadCache& cache = *current_;
    Stack& stack = cache.stacks_[bin];
    const int64_t budget = cache.budget_bytes_ - static_cast<int64_t>(size);
    if (budget < 0 || stack.top == stack.bottom) [[unlikely]] {
      return nullptr;
    }
    cache.budget_bytes_ = budget;
    return pop(stack);
  }

  G1GC_ALWAYS_INLINE static void* pop(Stack& stack) {
    CachedSlot* top = --stack.top;
    void* block = top->block;
    State* state = top->state;
    asm volatile("" : "+r"(block));
    if (block == nullptr) __builtin_unreachable();
    state::store(state, state::kEden);
    return block;
  }

  static ThreadCache* attach();
  static void detach(void* cache);
  static void* allocate_uncached(size_t bin);

  void give_room(size_t bin);
  bool refill(size_t bin);
  void release_oldest(size_t bin, size_t count);
  void flush();
  void report_when_due();
  void report();

  // Has no slot and no room, which sends every call to the slow path.
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): its definition is constinit
  [[gnu::visibility("hidden")]] static ThreadCache absent_;
  static inline G1GC_THREAD_LOCAL ThreadCache* current_ = &absent_;

  size_t fast_bytes_ = 0;  // Requests from this size up take the slow path.
  int64_t budget_bytes_ = 0;
  int64_t granted_bytes_ = 0;
  int64_t unreported_eden_bytes_ = 0;
  int64_t unreported_aged_bytes_ = 0;
  std::array<Stack, kBinCount> stacks_{};
  std::array<Refill, kBinCount> refills_{};
  size_t spent_bytes_ = 0;   // Under earlier budgets.
  size_t carved_slots_ = 0;  // The stacks follow this object.
  ThreadCache* next_ = nullptr;
  ThreadCache* next_spare_ = nullptr;
};

}  // namespace g1gc::heap
