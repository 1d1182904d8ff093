// The program's own mprotect and madvise on page-aligned blocks stay in force across collections,
// do not crash a collector, and do not hide pointers from it.
#include "hazard.h"

static void** make_pages(size_t count) {
  void* pages;
  REQUIRE(posix_memalign(&pages, PAGE, count * PAGE) == 0);
  return memset(pages, 0, count * PAGE);
}

// The kernel answers EFAULT where the program itself would take a fault.
static bool is_writable(void* address) { return getcwd(address, PAGE) != NULL; }
static bool is_readable(void* address) { return access(address, F_OK) == 0 || errno != EFAULT; }

int main(void) {
  enum { WORDS = PAGE / sizeof(void*) };
  void **guarded = make_pages(3), **frozen = make_pages(1), **code = make_pages(1);
  void** purged = make_pages(4);
  REQUIRE(chdir("/") == 0);

  store_parcel(&guarded[2 * WORDS], 1);
  REQUIRE(mprotect(&guarded[WORDS], PAGE, PROT_NONE) == 0);
  store_parcel(&frozen[100], 2);
  REQUIRE(mprotect(frozen, PAGE, PROT_READ) == 0);
  memcpy(code, "\xb8\x2a\x00\x00\x00\xc3", 6);  // mov $42, %eax; ret
  store_parcel(&code[100], 3);
  REQUIRE(mprotect(code, PAGE, PROT_READ | PROT_EXEC) == 0);
  store_parcel(&purged[WORDS], 4);
  churn();

  REQUIRE(madvise(purged, 4 * PAGE, MADV_DONTNEED) == 0 && purged[WORDS] == NULL);
  store_parcel(&purged[WORDS], 5);
  churn();

  REQUIRE(!is_readable(&guarded[WORDS]));
  REQUIRE(!is_writable(frozen));
  REQUIRE(((int (*)(void))code)() == 42);
  check_parcel(guarded[2 * WORDS], 1, "held beyond a guard page");
  check_parcel(frozen[100], 2, "held in a read-only block");
  check_parcel(code[100], 3, "held in an executable block");
  check_parcel(purged[WORDS], 5, "stored after MADV_DONTNEED");
}
