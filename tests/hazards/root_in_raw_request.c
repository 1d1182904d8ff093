// A block stays alive while its only pointer is in a request made through syscall(), to io_uring or
// to io_submit.
#include "hazard.h"

#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <sys/syscall.h>

static int ends[2], ring;
static struct io_uring_params layout;
static char* queues;
static struct io_uring_sqe* slot;
static aio_context_t context;
static struct iocb control;

static void* map_ring(off_t part) {
  void* memory = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, part);
  REQUIRE(memory != MAP_FAILED);
  return memory;
}

static NOINLINE void submit_to_ring(void) {
  *slot = (struct io_uring_sqe){.opcode = IORING_OP_POLL_ADD,
                                .fd = ends[0],
                                .poll_events = POLLIN,
                                .user_data = (uintptr_t)make_parcel(1)};
  post((int*)(queues + layout.sq_off.tail));
  REQUIRE(syscall(SYS_io_uring_enter, ring, 1, 0, 0, NULL, 0L) == 1);
  memset(slot, 0, sizeof *slot);
}

static NOINLINE void submit_to_context(void) {
  control = (struct iocb){.aio_lio_opcode = IOCB_CMD_POLL,
                          .aio_fildes = ends[0],
                          .aio_buf = POLLIN,
                          .aio_data = (uintptr_t)make_parcel(2)};
  REQUIRE(syscall(SYS_io_submit, context, 1L, &(struct iocb*){&control}) == 1);
  memset(&control, 0, sizeof control);
}

int main(void) {
  ring = (int)syscall(SYS_io_uring_setup, 1, &layout);
  if (ring < 0 || syscall(SYS_io_setup, 1, &context) != 0) return 77;
  queues = map_ring(IORING_OFF_SQ_RING);
  slot = map_ring(IORING_OFF_SQES);
  REQUIRE(pipe(ends) == 0);
  submit_to_ring();
  submit_to_context();
  churn();

  struct io_event event;
  REQUIRE(write(ends[1], "!", 1) == 1);
  REQUIRE(syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0L) == 0);
  check_parcel((void*)((struct io_uring_cqe*)(queues + layout.cq_off.cqes))->user_data, 1,
               "held as user_data");
  REQUIRE(syscall(SYS_io_getevents, context, 1L, 1L, &event, NULL) == 1);
  check_parcel((void*)event.data, 2, "held as aio_data");
}
