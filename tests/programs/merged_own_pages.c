// Protection and advice that the program gives to pages stay as it left them, and reach no other
// span's blocks.
// env: G1GC_COMPACT=on G1GC_STRESS=64m
// env: G1GC_COMPACT=on G1GC_STRESS=64m G1GC_BARRIER=mprotect
#include "merged.h"

enum { PAGE_BLOCKS = 1024 };

static unsigned char* pages[PAGE_BLOCKS];

static void discard_own_pages(void) {
  for (unsigned i = 0; i < PAGE_BLOCKS; i++)
    pages[i] = fill_block(aligned_alloc(PAGE, PAGE), PAGE, i);
  for (unsigned i = 0; i < PAGE_BLOCKS; i++)
    if (i % 7 != 0) pages[i] = NULL;
  g1gc_collect();
  for (unsigned i = 0; i < PAGE_BLOCKS; i += 14) {
    REQUIRE(madvise(pages[i], PAGE, MADV_DONTNEED) == 0 && pages[i][0] == 0);
    if (i + 7 < PAGE_BLOCKS) check_block(pages[i + 7], PAGE, i + 7, "beside a discarded page");
  }
}

static bool is_writable(unsigned char* byte) {
  int ends[2];
  REQUIRE(pipe(ends) == 0 && write(ends[1], byte, 1) == 1);
  bool result = read(ends[0], byte, 1) == 1;
  REQUIRE(close(ends[0]) == 0 && close(ends[1]) == 0);
  return result;
}

int main(void) {
  merge_survivors();
  unsigned char* byte = merged_survivor(SURVIVORS / 2)->bytes;
  void* page = byte - (uintptr_t)byte % PAGE;
  REQUIRE(mprotect(page, PAGE, PROT_READ) == 0);
  pid_t process = fork();
  if (process == 0) _exit(is_writable(byte));
  expect_exit(process, 0, "with a protected merged page");
  discard_own_pages();
  churn_bytes(128 * MIB);
  REQUIRE(!is_writable(byte) && mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0);
  REQUIRE(is_writable(byte));
  check_survivors(0, "at the end");
}
