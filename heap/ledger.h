// How many bytes the heap's blocks take, and the levels at which the collector wants to be called.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace g1gc::heap {

// Threads report in batches, so a count may lag by a batch per thread, and be negative meanwhile.
class ByteCount {
 public:
  void add(int64_t bytes) { bytes_.fetch_add(bytes, std::memory_order_relaxed); }
  void add(size_t bytes) { add(static_cast<int64_t>(bytes)); }
  void subtract(size_t bytes) { add(-static_cast<int64_t>(bytes)); }
  size_t get() const { return std::max<int64_t>(bytes_.load(std::memory_order_relaxed), 0); }

 private:
  std::atomic<int64_t> bytes_{0};
};

struct alignas(64) Ledger {
  ByteCount eden;  // Blocks that no collection has met, and cached slots.
  ByteCount aged;  // Survivors and tenured blocks.

  // The humongous shares of the two.
  ByteCount humongous_eden;
  ByteCount humongous_aged;

  // Set by the collector. At zero they send the first allocation to it.
  std::atomic<size_t> eden_trigger_bytes{0};
  std::atomic<size_t> used_trigger_bytes{0};

  std::atomic<size_t> invalid_frees{0};
  std::atomic<size_t> hidden_pointer_frees{0};

  size_t used_bytes() const { return eden.get() + aged.get(); }

  bool past_trigger() const {
    return eden.get() >= eden_trigger_bytes.load(std::memory_order_relaxed) ||
           used_bytes() >= used_trigger_bytes.load(std::memory_order_relaxed);
  }
};

inline constinit Ledger ledger;

}  // namespace g1gc::heap
