// A large mapping that a collector has already seen keeps blocks alive after it is written to,
// grown, replaced, protected, patched, or watched by the program's own userfaultfd.
#include "hazard.h"

#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

enum { SIZE = 4 * MIB, WORDS = SIZE / sizeof(void*), USER_MODE_ONLY = 1 };

static void** map_filled(void* address, int flags) {
  void* memory =
      mmap(address, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  return memset(memory, 0, SIZE);
}

static void watch_if_possible(void* memory) {
  int watcher = (int)syscall(SYS_userfaultfd, USER_MODE_ONLY);
  if (watcher < 0) return;
  struct uffdio_register request = {{(uintptr_t)memory, SIZE}, UFFDIO_REGISTER_MODE_MISSING, 0};
  REQUIRE(ioctl(watcher, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}) == 0);
  REQUIRE(ioctl(watcher, UFFDIO_REGISTER, &request) == 0);
}

int main(void) {
  void **stored = map_filled(NULL, 0), **grown = map_filled(NULL, 0);
  void **replaced = map_filled(NULL, 0), **hidden = map_filled(NULL, 0);
  int file = memfd_create("code", 0);
  REQUIRE(ftruncate(file, SIZE) == 0);
  void** patched = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE, file, 0);
  void** extended = map_anonymous(2 * SIZE, MAP_PRIVATE);
  REQUIRE(mprotect(&map_filled(extended, MAP_FIXED)[WORDS], SIZE, PROT_NONE) == 0);
  churn_bytes(128 * MIB);

  store_parcel(&stored[WORDS / 2], 1);
  store_parcel(&grown[WORDS / 2], 2);
  REQUIRE((grown = mremap(grown, SIZE, 4 * SIZE, MREMAP_MAYMOVE)) != MAP_FAILED);
  store_parcel(&map_filled(replaced, MAP_FIXED)[WORDS / 2], 3);
  store_parcel(&hidden[WORDS / 2], 4);
  void** absent = memset(map_anonymous(8 * SIZE, MAP_SHARED), 0, 8 * SIZE);
  store_parcel(&absent[4 * WORDS], 8);
  REQUIRE(madvise(absent, 8 * SIZE, MADV_DONTNEED) == 0);
  REQUIRE(munmap(&extended[WORDS], SIZE) == 0 && mremap(extended, SIZE, 2 * SIZE, 0) == extended);
  store_parcel(&extended[WORDS + 1000], 7);
  REQUIRE(mprotect(patched, SIZE, PROT_READ | PROT_WRITE) == 0);
  store_parcel(&patched[WORDS / 2], 6);
  REQUIRE(mprotect(patched, SIZE, PROT_READ) == 0);
  scrub();
  churn_bytes(8 * MIB);
  REQUIRE(mprotect(hidden, SIZE, PROT_NONE) == 0);
  churn();

  watch_if_possible(stored);
  store_parcel(&stored[0], 5);
  churn();
  REQUIRE(mprotect(hidden, SIZE, PROT_READ) == 0);
  check_parcel(stored[WORDS / 2], 1, "stored later");
  check_parcel(grown[WORDS / 2], 2, "held in a grown mapping");
  check_parcel(replaced[WORDS / 2], 3, "held in a replaced mapping");
  check_parcel(hidden[WORDS / 2], 4, "held in a protected mapping");
  check_parcel(stored[0], 5, "held in a mapping that the program watches");
  check_parcel(patched[WORDS / 2], 6, "patched into a read-only file");
  check_parcel(extended[WORDS + 1000], 7, "held in a mapping that grew in place");
  check_parcel(absent[4 * WORDS], 8, "held in shared pages that are not mapped in");
}
