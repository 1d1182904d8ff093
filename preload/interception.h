// The care that a call of the program gets on its way to libc. call_table.inc lists the calls.
#pragma once

#include <atomic>
#include <cstdint>

#include "scanner/blocking.h"
#include "scanner/kernel_buffers.h"

namespace g1gc::preload {

using scanner::Arguments;
using scanner::Output;

// Arguments are named by their positions.
struct Care {
  static constexpr int8_t kNone = -1;

  enum class Sends : uint8_t { kNothing, kBytes, kVectors, kMessage, kMessages };

  // It can wait in the kernel, and never allocates or calls back: see scanner/blocking.h.
  bool blocks = false;
  Output output;
  Sends sends = Sends::kNothing;  // From argument 1 to descriptor 0: see scanner/lent.h.
  int8_t mask = kNone;            // Signals to block, which must leave out the reserved ones.
  int8_t awaited = kNone;         // Signals to accept, which must leave out the stop signal.
  int8_t wait_options = kNone;    // Which must not find the snapshot process.
  bool is_ioctl = false;          // With which the program may set up a userfaultfd.

  constexpr bool looks_at_arguments() const {
    return mask != kNone || awaited != kNone || wait_options != kNone || is_ioctl;
  }
};

// Set once it is known that the options need no buffer tracked.
inline constinit std::atomic<bool> buffers_are_untracked{false};

long call_with_care(Care care, scanner::PlainCall& call);

// The same through libc's syscall().
long system_call_with_care(Care care, long number, Arguments& arguments);

// Call once `result` is known to be positive.
void lend_sent(Care::Sends sends, const Arguments& arguments, long result);

// Turns a negative errno value into libc's -1.
long set_errno_from(long result);

}  // namespace g1gc::preload
