// A completion that we miss costs only memory. A request that we miss shows in the head of the
// submission queue, and ends collection.
#include "scanner/roots/io_uring.h"

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/page_vector.h"
#include "base/syscall.h"
#include "heap/mprotect_barrier.h"
#include "scanner/fault_guard.h"
#include "scanner/roots/loans.h"
#include "scanner/roots/requests.h"

namespace g1gc::scanner::io_uring {
namespace {

// Older headers lack these.
constexpr uint32_t kLargeRequests = 1 << 10;
constexpr uint32_t kLargeCompletions = 1 << 11;
constexpr uint32_t kNoSubmissionOrder = 1 << 16;
constexpr uint32_t kMoreCompletions = 1 << 1;

enum Part : uint8_t { kRings = 1, kRequests = 2, kAllParts = 3 };

struct Ring {
  int descriptor = -1;  // -1 once another ring has its number.
  uint64_t inode = 0;
  Queues queues;
  uint8_t mapped_parts = 0;
  uint32_t observed = 0;  // Requests
  uint32_t reaped = 0;    // Completions
  bool missed_some = false;
  bool seen_mapped = false;  // In this pause.
};

constinit PageVector<Ring> rings;
constinit std::atomic<bool> is_in_use{false};

uint32_t read_counter(uintptr_t address) {
  return pointer_to<std::atomic<uint32_t>>(address)->load();
}

Ring* find_ring(int descriptor) {
  Ring* ring = std::find_if(rings.begin(), rings.end(),
                            [&](Ring& one) { return one.descriptor == descriptor; });
  return ring == rings.end() ? nullptr : ring;
}

void reap(Ring& ring) {
  const Queues& queues = ring.queues;
  const size_t bytes = sizeof(io_uring_cqe) << ((queues.setup_flags & kLargeCompletions) != 0);
  const uint32_t tail = read_counter(queues.completion_tail);
  if (tail - ring.reaped > queues.completion_count) ring.reaped = tail - queues.completion_count;
  for (; ring.reaped != tail; ++ring.reaped) {
    const io_uring_cqe completion = *pointer_to<io_uring_cqe>(
        queues.completions + ring.reaped % queues.completion_count * bytes);
    // The kernel may meanwhile have put a later completion here, which must not count twice.
    if (read_counter(queues.completion_tail) - ring.reaped > queues.completion_count) continue;
    if ((completion.flags & kMoreCompletions) == 0)
      requests::note_finished(ring.inode, completion.user_data);
  }
}

void record_request(const Ring& ring, uint32_t position) {
  const Queues& queues = ring.queues;
  const size_t bytes = sizeof(io_uring_sqe) << ((queues.setup_flags & kLargeRequests) != 0);
  uint32_t slot = position % queues.request_count;
  if (queues.submission_order != 0) slot = pointer_to<uint32_t>(queues.submission_order)[slot];
  if (slot >= queues.request_count) return;  // The kernel drops it.
  const uintptr_t request = queues.requests + slot * bytes;
  const uint64_t user_data = pointer_to<io_uring_sqe>(request)->user_data;
  requests::note_submitted(ring.inode, user_data,
                           {pointer_to<uintptr_t>(request), bytes / sizeof(uintptr_t)});
}

bool has_missed_requests(Ring& ring) {
  const auto lead = static_cast<int32_t>(read_counter(ring.queues.submission_head) - ring.observed);
  return ring.missed_some |= lead > 0;
}

void add_ring(int descriptor, const Queues& queues, uint8_t mapped_parts) {
  heap::keep_all_writable();
  struct stat status {};
  if (sys::call(SYS_fstat, descriptor, &status) != 0) return;
  const loans::Access access;
  is_in_use = true;
  const Ring ring{descriptor, status.st_ino, queues, mapped_parts};
  Ring* older = find_ring(descriptor);
  if (older != nullptr && older->inode == ring.inode) {
    *older = ring;
    return;
  }
  if (older != nullptr) older->descriptor = -1;
  if (!rings.push_back(ring)) loans::note_lost();
}

}  // namespace

void note_setup(int descriptor, const io_uring_params& parameters) {
  const bool is_ordered = (parameters.flags & kNoSubmissionOrder) == 0;
  add_ring(descriptor,
           {.submission_head = parameters.sq_off.head,
            .submission_tail = parameters.sq_off.tail,
            .submission_order = is_ordered ? parameters.sq_off.array : 0,
            .completion_tail = parameters.cq_off.tail,
            .completions = parameters.cq_off.cqes,
            .request_count = parameters.sq_entries,
            .completion_count = parameters.cq_entries,
            .setup_flags = parameters.flags},
           0);
}

void note_ring(int descriptor, const Queues& queues) { add_ring(descriptor, queues, kAllParts); }

// Both queues lie in the mapping of the submission queue, whether or not the program maps it twice.
void note_mapping(int descriptor, uint64_t offset, uintptr_t address) {
  if (!is_in_use || (offset != IORING_OFF_SQ_RING && offset != IORING_OFF_SQES)) return;
  const loans::Access access;
  Ring* ring = find_ring(descriptor);
  const Part part = offset == IORING_OFF_SQES ? kRequests : kRings;
  if (ring == nullptr || (ring->mapped_parts & part) != 0) return;
  ring->mapped_parts |= part;
  Queues& queues = ring->queues;
  if (part == kRequests) {
    queues.requests = address;
    return;
  }
  if (queues.submission_order != 0) queues.submission_order += address;
  for (uintptr_t* field : {&queues.submission_head, &queues.submission_tail,
                           &queues.completion_tail, &queues.completions}) {
    *field += address;
  }
}

void observe(int descriptor, uint32_t unpublished) {
  const loans::Access access;
  Ring* ring = find_ring(descriptor);
  if (ring == nullptr || ring->mapped_parts != kAllParts || has_missed_requests(*ring)) return;
  reap(*ring);
  const uint32_t tail = read_counter(ring->queues.submission_tail) + unpublished;
  while (static_cast<int32_t>(tail - ring->observed) > 0) record_request(*ring, ring->observed++);
}

bool is_observed(uint64_t inode) {
  bool is_known = false;
  for (Ring& ring : rings) {
    if (ring.inode != inode) continue;
    is_known = ring.seen_mapped = true;
    if ((ring.mapped_parts & kRings) == 0) continue;
    // A ring that faults is being taken down.
    static_cast<void>(run_guarded([&] {
      if (!has_missed_requests(ring)) reap(ring);
    }));
    if (ring.missed_some) return false;
  }
  return is_known;
}

void forget_unmapped() {
  const auto drop_if_gone = [](Ring& ring) {
    const bool is_being_set_up = ring.mapped_parts != kAllParts && ring.descriptor >= 0;
    if (std::exchange(ring.seen_mapped, false) || is_being_set_up) return false;
    requests::forget(ring.inode);
    return true;
  };
  rings.truncate(std::remove_if(rings.begin(), rings.end(), drop_if_gone) - rings.begin());
}

}  // namespace g1gc::scanner::io_uring
