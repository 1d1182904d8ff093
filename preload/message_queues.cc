// POSIX and System V message queues, through which threads hand each other pointers. An address is
// held from just before it is sent until it is received, or for good if another process receives
// it.
#include <mqueue.h>
#include <sys/msg.h>

#include <cstring>

#include "heap/heap.h"
#include "preload/call_table.h"
#include "preload/next.h"
#include "scanner/lent.h"

namespace g1gc::preload {
namespace {

// Each queued copy of an address takes a place of its own. Any more share one that is never freed.
constexpr uint32_t kCountedCopies = 8;

uintptr_t set_copy(uintptr_t address, uint32_t copy, uintptr_t value) {
  return scanner::lend({.borrower = scanner::Borrower::kMessage, .owner = copy, .entry = address},
                       value);
}

void hold(uintptr_t address) {
  for (uint32_t copy = 0; copy <= kCountedCopies; ++copy) {
    if (set_copy(address, copy, address) == 0) return;
  }
}

void release(uintptr_t address) {
  for (uint32_t copy = 0; copy < kCountedCopies; ++copy) {
    if (set_copy(address, copy, 0) != 0) return;
  }
}

void for_each_address(const void* message, size_t bytes, void (*visit)(uintptr_t)) {
  const Range heap = heap::extent();
  for (size_t offset = 0; offset + sizeof(uintptr_t) <= bytes; ++offset) {
    uintptr_t word = 0;
    std::memcpy(&word, static_cast<const char*>(message) + offset, sizeof word);
    if (heap.contains(word)) visit(word);
  }
}

template <class Function, class... Words>
long call(Care care, Function function, Words... words) {
  scanner::PlainCall plain{
      reinterpret_cast<scanner::PlainCall::Function>(reinterpret_cast<void*>(function)),
      {sys::to_word(words)...}};
  return call_with_care(care, plain);
}

// A size or a message that the kernel would refuse is not ours to trip over, so only small messages
// are looked into, as with pipes.
template <class Function, class... Rest>
int send(size_t header_bytes, Function function, int queue, const void* message, size_t bytes,
         Rest... rest) {
  const size_t scanned = message != nullptr && bytes <= kPageBytes ? header_bytes + bytes : 0;
  for_each_address(message, scanned, hold);
  const auto result = static_cast<int>(
      call(table::waits(table::nothing()), function, queue, message, bytes, rest...));
  if (result != 0) for_each_address(message, scanned, release);
  return result;
}

template <class Function, class... Rest>
ssize_t receive(size_t header_bytes, Function function, int queue, void* message, Rest... rest) {
  const long bytes = call(table::waits(table::blocks()), function, queue, message, rest...);
  if (static_cast<size_t>(bytes) <= kPageBytes) {
    for_each_address(message, header_bytes + bytes, release);
  }
  return bytes;
}

}  // namespace

G1GC_WRAPPER int mq_send(mqd_t queue, const char* message, size_t bytes, unsigned priority) {
  return send(0, G1GC_NEXT(mq_send), queue, message, bytes, priority);
}

G1GC_WRAPPER int mq_timedsend(mqd_t queue, const char* message, size_t bytes, unsigned priority,
                              const timespec* deadline) {
  return send(0, G1GC_NEXT(mq_timedsend), queue, message, bytes, priority, deadline);
}

G1GC_WRAPPER int msgsnd(int queue, const void* message, size_t bytes, int flags) {
  return send(sizeof(long), G1GC_NEXT(msgsnd), queue, message, bytes, flags);
}

G1GC_WRAPPER ssize_t mq_receive(mqd_t queue, char* message, size_t bytes, unsigned* priority) {
  return receive(0, G1GC_NEXT(mq_receive), queue, message, bytes, priority);
}

G1GC_WRAPPER ssize_t mq_timedreceive(mqd_t queue, char* message, size_t bytes, unsigned* priority,
                                     const timespec* deadline) {
  return receive(0, G1GC_NEXT(mq_timedreceive), queue, message, bytes, priority, deadline);
}

G1GC_WRAPPER ssize_t msgrcv(int queue, void* message, size_t bytes, long type, int flags) {
  return receive(sizeof(long), G1GC_NEXT(msgrcv), queue, message, bytes, type, flags);
}

}  // namespace g1gc::preload
