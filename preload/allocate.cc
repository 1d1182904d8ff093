#include "preload/allocate.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/options.h"
#include "collectors/control.h"
#include "heap/ledger.h"
#include "preload/kept_writable.h"
#include "telemetry/profile.h"

namespace g1gc::preload {
namespace {

using heap::ThreadCache;

// A thread that only reuses what it frees still looks at the timer this often.
constexpr size_t kLargestBudgetBytes = kMiB;

constexpr size_t kMoveByStepsBytes = 8 * kMiB;

// The request that reaches it is sampled. Zero until the thread's first allocation.
G1GC_THREAD_LOCAL size_t bytes_to_sample = 0;

size_t draw_bytes_to_sample() {
  return std::min(telemetry::bytes_until_sample(), SIZE_MAX - 1) + 1;
}

// The fast path counts requests down from a budget, and whatever goes by volume happens here.
G1GC_NOINLINE void renew_budget(void* block, size_t size) {
  const size_t spent = std::max<size_t>(ThreadCache::renew_budget(-1), 1);
  if (bytes_to_sample == 0) bytes_to_sample = draw_bytes_to_sample();
  const bool is_sampled = spent >= bytes_to_sample;
  bytes_to_sample = is_sampled ? draw_bytes_to_sample() : bytes_to_sample - spent;
  const size_t stress = options().stress_bytes;
  const size_t most = stress != 0 ? std::min(stress / 8, kLargestBudgetBytes) : kLargestBudgetBytes;
  // At -1, even a request for no bytes spends it.
  ThreadCache::renew_budget(
      bytes_to_sample == 1 ? -1 : static_cast<int64_t>(std::min(bytes_to_sample - 1, most)));
  if (is_sampled) telemetry::sample_allocation(block, size);
  if (stress != 0) collectors::count_stress(spent);
}

bool is_profiling() { return telemetry::sample_interval_bytes() != 0; }

// To the profile a resized block is a new one, or the estimates would depend on which blocks move.
G1GC_NOINLINE void sample_anew(void* block, size_t size) {
  if (heap::is_annotated(address_of(block))) {
    telemetry::note_death(Range::of(block, size), heap::Death::kFreed);
  }
  if (ThreadCache::charge(size)) renew_budget(block, size);
}

void* allocate_or_collect(const heap::Request& request) {
  if (!collectors::prepare_allocation(request.size)) return nullptr;
  if (void* block = heap::allocate(request)) [[likely]] {
    return block;
  }
  // The system has no more to give, but garbage may make room.
  if (request.size > heap::ledger.used_bytes()) return nullptr;
  collectors::collect_now(telemetry::Cause::kLimit);
  return heap::allocate(request);
}

void* allocate_successor(const void* block, size_t old_bytes, size_t size) {
  if (heap::contents_of(block) == heap::Contents::kUnscanned) [[unlikely]] {
    return allocate_slowly({.size = size, .contents = heap::Contents::kUnscanned});
  }
  // A block that grows by small steps will grow again, so each move leaves it some room.
  const size_t roomy = old_bytes + old_bytes / 4;
  const bool is_growing = size > old_bytes && size < roomy && roomy < heap::kLookupBytes;
  void* moved = is_growing && !is_profiling() ? allocate_fast(roomy) : nullptr;
  return moved != nullptr ? moved : allocate(size);
}

void* move_block(void* block, size_t old_bytes, size_t size) {
  void* moved = allocate_successor(block, old_bytes, size);
  if (moved == nullptr) return size <= old_bytes ? block : nullptr;
  const size_t kept = std::min(old_bytes, size);
  if (kept >= kMoveByStepsBytes && options().free == FreeMode::kHonor &&
      !heap::is_annotated(address_of(block))) {
    heap::move_humongous(moved, block, kept);
  } else {
    std::memcpy(moved, block, kept);
  }
  deallocate(block);
  return moved;
}

}  // namespace

void* allocate_slowly(const heap::Request& request, const void* caller) {
  void* block = allocate_or_collect(request);
  if (block == nullptr) {
    errno = ENOMEM;
  } else if (ThreadCache::charge(request.size)) {
    renew_budget(block, request.size);
  }
  note_allocation(block, request.size, caller);
  return block;
}

void* allocate_slowly(size_t size, const void* caller) {
  return allocate_slowly({.size = size}, caller);
}

void deallocate_slowly(void* block) {
  const Options& settings = options();
  const heap::FreeResult result =
      settings.free == FreeMode::kHonor ? heap::free_block(block) : heap::ignore_free(block);
  if (result == heap::FreeResult::kHiddenPointer && settings.mode == Mode::kCollect) {
    collectors::stop_reclaiming("the program freed a block that looked unreachable");
  }
}

void* reallocate(void* block, size_t size) {
  if (block == nullptr) return allocate(size);
  if (size == 0) {
    deallocate(block);
    return nullptr;
  }
  if (const size_t bytes = ThreadCache::plain_block_bytes(block); bytes != 0 && !is_profiling()) {
    return heap::suits_slot(size, bytes) ? block : move_block(block, bytes - 1, size);
  }
  const size_t old_bytes = heap::usable_bytes(block);
  if (old_bytes == 0) [[unlikely]] {
    deallocate_slowly(block);  // Counts it.
    errno = ENOMEM;
    return nullptr;
  }
  const bool may_grow_in_place = size > old_bytes && old_bytes >= heap::kMaxClassBytes;
  if (may_grow_in_place && !collectors::prepare_allocation(size - old_bytes)) {
    errno = ENOMEM;
    return nullptr;
  }
  if (!heap::resize_in_place(block, size)) return move_block(block, old_bytes, size);
  if (is_profiling()) sample_anew(block, size);
  return block;
}

}  // namespace g1gc::preload
