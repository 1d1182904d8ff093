// Double and wild frees are counted and change nothing. Nor does a write after free.
// env:
// env: G1GC_BARRIER=none
#include "api.h"

static NOINLINE void release(void* pointer) { free(opaque(pointer)); }

static void expect_counted(void* pointer) {
  uint64_t before = read_stats().invalid_frees;
  errno = EDOM;
  release(pointer);
  REQUIRE(errno == EDOM && read_stats().invalid_frees == before + 1);
}

static void misuse(size_t size, bool is_old) {
  char* kept = make_block(size, 1);
  char* freed = allocate(size);
  if (is_old) collect();
  release(freed);
  expect_counted(freed);
  expect_counted(kept + 1);
  expect_counted(kept + 16);
  memset(opaque(freed), 0xff, size);
  void* first = make_block(size, 2);
  void* second = make_block(size, 3);
  check_block(kept, size, 1, "kept");
  check_block(first, size, 2, "first");
  check_block(second, size, 3, "second");
}

int main(void) {
  static char global;
  char local = 0;
  expect_counted(&global);
  expect_counted(&local);
  expect_counted(map_anonymous(PAGE, MAP_PRIVATE));
  expect_counted((void*)UINTPTR_MAX);
  for (size_t size = 24; size < 4 * MIB; size *= 8) {
    misuse(size, false);
    misuse(size, true);
  }
  REQUIRE(read_stats().reclaiming && count_collections() != 0);
}
