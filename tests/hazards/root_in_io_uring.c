// Blocks stay alive while their only pointers are in an unfinished request whose slot has been used
// again, and a pointer that arrives in a registered buffer is seen.
// cflags: -luring
// env:
// env: G1GC_BARRIER=mprotect G1GC_MAX_TENURING=0
#include "hazard.h"

#include <liburing.h>

static struct io_uring ring;
static int slow[2], fast[2];

static void* complete(void) {
  struct io_uring_cqe* completion;
  REQUIRE(io_uring_wait_cqe(&ring, &completion) == 0 && completion->res >= 0);
  void* data = io_uring_cqe_get_data(completion);
  io_uring_cqe_seen(&ring, completion);
  return data;
}

static NOINLINE void submit_read(void) {
  struct io_uring_sqe* request = io_uring_get_sqe(&ring);
  io_uring_prep_read(request, slow[0], allocate(8), 8, 0);
  io_uring_sqe_set_data(request, make_parcel(1));
  REQUIRE(io_uring_submit(&ring) == 1);
}

static NOINLINE void receive_parcel(void** registered) {
  void* parcel = make_parcel(2);
  REQUIRE(write(fast[1], &parcel, sizeof parcel) == sizeof parcel);
  io_uring_prep_read_fixed(io_uring_get_sqe(&ring), fast[0], &registered[1000], sizeof parcel, 0,
                           0);
  REQUIRE(io_uring_submit(&ring) == 1);
  complete();
}

// A finished request holds nothing.
static NOINLINE void leak_through_ring(void) {
  struct io_uring_sqe* request = io_uring_get_sqe(&ring);
  io_uring_prep_nop(request);
  io_uring_sqe_set_data(request, allocate_zeroed(MIB));
  REQUIRE(io_uring_submit(&ring) == 1);
  complete();
}

int main(void) {
  if (io_uring_queue_init(2, &ring, 0) != 0) return 77;
  void** registered = make_pointer_block(4 * PAGE);
  REQUIRE(pipe(slow) == 0 && pipe(fast) == 0);
  REQUIRE(io_uring_register_buffers(&ring, &(struct iovec){registered, 4 * PAGE}, 1) == 0);
  submit_read();
  for (int i = 0; i < 500; i++) leak_through_ring();
  REQUIRE(!getenv("HAZARD_MUST_RECLAIM") || peak_rss_bytes() < 400 * MIB);
  receive_parcel(registered);
  churn();
  REQUIRE(write(slow[1], "12345678", 8) == 8);
  check_parcel(complete(), 1, "held as user_data");
  check_parcel(registered[1000], 2, "read into a registered buffer");
}
