// Pointers that the program has handed to the kernel and will get back. No scan can see them
// there, so the wrappers record them here, from the start of the process, and they are roots.
//
// Every function is async-signal-safe, leaves errno alone, and makes no system call unless a word
// looks like a heap address.
#pragma once

#include <sys/uio.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/mix.h"

namespace g1gc::scanner {

// Call after `bytes` were written or sent, while the buffers are still the caller's. Addresses in a
// message of up to PIPE_BUF bytes are held until the pipe or local socket is found empty.
void lend_written(int descriptor, std::span<const iovec> buffers, size_t bytes);

inline void lend_written(int descriptor, const void* buffer, size_t bytes) {
  const iovec whole{const_cast<void*>(buffer), bytes};
  lend_written(descriptor, {&whole, 1}, bytes);
}

// Call after a signal was queued with this value. It is held until no such signal is pending.
inline constexpr int kAnySignal = 0;
void lend_to_signal(int signal, uintptr_t value);

// What the kernel keeps for each thread, until it is replaced or the thread ends.
enum class ThreadLoan : uint8_t { kSignalStack, kRobustList, kIdAddress, kCount };
void lend_for_thread(ThreadLoan loan, const void* value);

enum class Borrower : uint8_t { kEpoll = 1, kTimer, kMessageQueue, kAio, kMessage };

// Where the kernel keeps a value until told otherwise, such as one entry of one epoll instance.
struct LoanPlace {
  Borrower borrower{};
  uint16_t field = 0;
  uint32_t owner = 0;
  uint64_t entry = 0;

  bool operator==(const LoanPlace&) const = default;

  friend size_t hash_of(LoanPlace place) {
    return mix(mix(place.entry) + place.owner + (uint64_t{place.field} << 32));
  }
};

// Holds `value` in place of what was held there, and returns that, or zero.
uintptr_t lend(LoanPlace place, uintptr_t value);

// Holds the value of an epoll entry whose descriptor has been closed, until no epoll has it.
void lend_to_orphaned_entry(uintptr_t value);

// Around a fork, inside every other lock. Signals are blocked in between.
void lock_loans();
void unlock_loans();

}  // namespace g1gc::scanner
