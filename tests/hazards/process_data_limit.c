// A program that has used up its limit on data can still write to its blocks.
// env:
// env: G1GC_BARRIER=mprotect
#include "hazard.h"

int main(void) {
  REQUIRE(setrlimit(RLIMIT_DATA, &(struct rlimit){1024 * MIB, 1024 * MIB}) == 0);
  void* block = make_pointer_block(8 * MIB);
  churn();
  for (size_t size = 512 * MIB; size >= PAGE; size /= 2) {
    while (mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
           MAP_FAILED) {
    }
  }
  check_block(fill_block(block, 8 * MIB, 1), 8 * MIB, 1, "written at the limit");
}
