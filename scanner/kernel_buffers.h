// The memory that a call of the program may have the kernel write. It can do so during a pause,
// and fails if the pages are protected.
#pragma once

#include <array>
#include <cstdint>

#include "base/function_ref.h"
#include "base/range.h"

namespace g1gc::scanner {

using Arguments = std::array<long, 6>;

// Any argument of a call may point to a small result. This describes the one buffer that is larger,
// or that is reached through further pointers.
struct Output {
  enum class Shape : uint8_t {
    kNothing,       // The call writes no memory at all.
    kSmallResults,  // Nothing but those.
    kArray,         // `count` items.
    kBlocks,        // Any argument's heap block, from there to its end.
    kVectors,       // The buffers of `count` iovecs.
    kMessage,       // A msghdr and its buffers.
    kMessages,      // `count` mmsghdrs and their buffers.
  };

  Shape shape = Shape::kNothing;
  uint8_t pointer = 0;  // Positions among the arguments.
  uint8_t count = 0;
  uint8_t item_bytes = 1;
};

struct KernelCall {
  Output output;
  Arguments arguments{};

  // Visits the parts that lie in the heap.
  void for_each_buffer(FunctionRef<void(Range)> visit) const;
};

// With the world stopped, on the coordinating thread: the heap memory that calls in progress may
// write at any moment. It must be neither protected nor copied to other pages.
void for_each_kernel_buffer(FunctionRef<void(Range)> visit);

}  // namespace g1gc::scanner
