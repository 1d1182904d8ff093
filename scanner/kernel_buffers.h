// The memory that a call of the program may have the kernel write. It can do so during a pause,
// and fails if the pages are protected.
#pragma once

#include <array>
#include <cstdint>

#include "base/function_ref.h"
#include "base/range.h"
#include "heap/heap.h"

namespace g1gc::scanner {

struct ThreadRecord;

using Arguments = std::array<long, 6>;

// Any argument of a call may point to a small result. This describes the one buffer that is larger,
// or that is reached through further pointers.
struct Output {
  enum class Shape : uint8_t {
    kNothing,       // The call writes no memory at all.
    kSmallResults,  // Nothing but those.
    kArray,         // `count` items of `item_bytes`.
    kItems,         // `count` items, whose size is the argument before that.
    kBlocks,        // Every argument's heap block, from there to its end.
    kLinked,        // As kBlocks, and the blocks that the structure at `pointer` points to.
    kVectors,       // The buffers of `count` iovecs.
    kMessage,       // A msghdr and its buffers.
    kMessages,      // `count` mmsghdrs and their buffers.
  };

  Shape shape = Shape::kSmallResults;
  uint8_t pointer = 0;  // Positions among the arguments.
  uint8_t count = 0;
  uint8_t item_bytes = 1;
};

struct KernelCall {
  Output output{Output::Shape::kNothing};
  Arguments arguments{};
};

// Whether the options call for any of this.
bool tracks_kernel_buffers();

// Declares the call that this thread is making, and keeps its buffers writable.
class KernelCallScope {
 public:
  explicit KernelCallScope(const KernelCall& call);
  ~KernelCallScope();
  KernelCallScope(const KernelCallScope&) = delete;
  KernelCallScope& operator=(const KernelCallScope&) = delete;

 private:
  ThreadRecord* record_ = nullptr;
  KernelCall outer_;  // One that a signal handler or a callback interrupted.
};

// With the world stopped, on the coordinating thread, if tracks_kernel_buffers(): the memory within
// `bounds` that calls in progress may write at any moment. It must not be copied to other pages.
void for_each_kernel_buffer(FunctionRef<void(Range)> visit, Range bounds = heap::extent());

// For stop_world: keeps the mprotect barrier off those buffers, and off stacks that are in use.
void spare_kernel_buffers();

}  // namespace g1gc::scanner
