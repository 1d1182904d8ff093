// The threads that the kernel adds to a process for io_uring, which take no signal, do not stop
// collections.
#include <linux/io_uring.h>
#include <sys/syscall.h>
#include "hazard.h"

int main(void) {
  struct io_uring_params parameters = {.flags = IORING_SETUP_SQPOLL, .sq_thread_idle = 1};
  if (syscall(SYS_io_uring_setup, 1, &parameters) < 0) return 77;
  void* volatile parcel = make_parcel(1);
  churn();
  check_parcel(parcel, 1, "held beside an io_uring thread");
}
