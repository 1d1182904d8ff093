// A program that submits to io_uring by inline system calls may have left pointers with the kernel.
// Reclaiming stops, and says why.
// output: stopped reclaiming: .*io_uring
#include "hazard.h"

#include <linux/io_uring.h>
#include <sys/syscall.h>

int main(void) {
  struct io_uring_params layout = {0};
  long ring = SYS_io_uring_setup;
  __asm__ volatile("syscall" : "+a"(ring) : "D"(1), "S"(&layout) : "rcx", "r11", "memory");
  if (ring < 0) return 77;
  REQUIRE(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, (int)ring, IORING_OFF_SQ_RING) != MAP_FAILED);
  churn_bytes(64 * MIB);
}
