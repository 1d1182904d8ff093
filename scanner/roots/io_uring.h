// Following the queues of io_uring, for requests.h.
#pragma once

#include <linux/io_uring.h>

#include <cstdint>

namespace g1gc::scanner::io_uring {

// Where the program has mapped the queues of one ring. Before it has, these are offsets.
struct Queues {
  uintptr_t submission_head = 0;
  uintptr_t submission_tail = 0;
  uintptr_t submission_order = 0;  // Zero if requests are taken in the order of their slots.
  uintptr_t requests = 0;
  uintptr_t completion_tail = 0;
  uintptr_t completions = 0;
  uint32_t request_count = 0;
  uint32_t completion_count = 0;
  uint32_t setup_flags = 0;
};

// These are for the program's threads.

// A new ring, with the offsets that the kernel reported, and then each of its mappings.
void note_setup(int descriptor, const io_uring_params& parameters);
void note_mapping(int descriptor, uint64_t offset, uintptr_t address);

// A new ring that a library has mapped.
void note_ring(int descriptor, const Queues& queues);

// Call before the kernel may take the requests that are queued, or `unpublished` more.
void observe(int descriptor, uint32_t unpublished = 0);

// These are for pauses.

// Call for each mapping of a ring. Whether every request that the kernel took was observed.
bool is_observed(uint64_t inode);

// After all those calls.
void forget_unmapped();

}  // namespace g1gc::scanner::io_uring
