// liburing makes its system calls inline, so its own functions are wrapped.
#include <array>
#include <atomic>
#include <cstdint>
#include <tuple>

#include "collectors/control.h"
#include "preload/late_symbol.h"
#include "preload/next.h"
#include "preload/process/call.h"
#include "scanner/roots/io_uring.h"

namespace g1gc::preload {
namespace {

using Arguments = Call::Arguments;

// The start of struct io_uring, whose layout liburing's inline functions fix.
struct LibraryRing {
  struct {
    uint32_t *head, *tail, *mask, *entries, *flags, *dropped, *order;
    io_uring_sqe* requests;
    uint32_t published, prepared;
    std::array<uint64_t, 4> rest;
  } submissions;
  struct {
    uint32_t *head, *tail, *mask, *entries, *flags, *overflow;
    io_uring_cqe* events;
    std::array<uint64_t, 4> rest;
  } completions;
  uint32_t flags;
  int descriptor;
};

template <size_t kRing>
int set_up(const Arguments& arguments, FunctionRef<int()> perform) {
  const int result = [&] {
    const collectors::Quiescence quiet;  // A pause must not meet the ring before we know it.
    const int made = perform();
    if (made < 0) return made;
    const auto& [submissions, completions, flags, descriptor] =
        *pointer_to<LibraryRing>(arguments[kRing]);
    scanner::io_uring::note_ring(descriptor, {.submission_head = address_of(submissions.head),
                                              .submission_tail = address_of(submissions.tail),
                                              .requests = address_of(submissions.requests),
                                              .completion_tail = address_of(completions.tail),
                                              .completions = address_of(completions.events),
                                              .request_count = *submissions.entries,
                                              .completion_count = *completions.entries,
                                              .setup_flags = flags});
    return made;
  }();
  if (result >= 0) check_ring_flags(pointer_to<LibraryRing>(arguments[kRing])->flags);
  return result;
}

int submit(const Arguments& arguments, FunctionRef<int()> perform) {
  const auto& ring = *pointer_to<LibraryRing>(arguments[0]);
  scanner::io_uring::observe(ring.descriptor, ring.submissions.prepared - *ring.submissions.tail);
  return perform();
}

template <size_t kBuffers, size_t kCount>
int pin(const Arguments& arguments, FunctionRef<int()> perform) {
  const int result = perform();
  if (result >= 0)
    note_pinned({pointer_to<iovec>(arguments[kBuffers]), static_cast<uint32_t>(arguments[kCount])});
  return result;
}

template <SymbolName kName>
int perform(const Arguments& arguments) {
  using Function = int(...);
  static constinit std::atomic<Function*> known{nullptr};
  if (known == nullptr) known = late_symbol<Function>(kName.text.data());
  return std::apply(known.load(), arguments);
}

}  // namespace

#define G1GC_WRAP(name, care) \
  G1GC_DEFINE_WITH_WORDS(name, (care)(arguments, [&] { return perform<#name>(arguments); }))

G1GC_WRAP(io_uring_queue_init, set_up<1>)
G1GC_WRAP(io_uring_queue_init_params, set_up<1>)
G1GC_WRAP(io_uring_queue_init_mem, set_up<1>)
G1GC_WRAP(io_uring_queue_mmap, set_up<2>)
G1GC_WRAP(io_uring_submit, submit)
G1GC_WRAP(io_uring_submit_and_wait, submit)
G1GC_WRAP(io_uring_submit_and_wait_timeout, submit)
G1GC_WRAP(io_uring_submit_and_wait_min_timeout, submit)
G1GC_WRAP(io_uring_submit_and_wait_reg, submit)
G1GC_WRAP(io_uring_submit_and_get_events, submit)
G1GC_WRAP(io_uring_register_buffers, (pin<1, 2>))
G1GC_WRAP(io_uring_register_buffers_tags, (pin<1, 3>))
G1GC_WRAP(io_uring_register_buffers_update_tag, (pin<2, 4>))

}  // namespace g1gc::preload
