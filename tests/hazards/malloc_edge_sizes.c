// Zero sizes, overflowing sizes and absurd sizes behave as in glibc, and free keeps errno.
// cflags: -fno-builtin
#include "hazard.h"

#define REQUIRE_ENOMEM(call) (errno = 0, REQUIRE((call) == NULL && errno == ENOMEM))

static volatile size_t huge[] = {SIZE_MAX, SIZE_MAX - 15, SIZE_MAX - PAGE, SIZE_MAX / 2 + 1,
                                 1UL << 50};

int main(void) {
  void* empty[] = {malloc(0), malloc(0), calloc(0, 8), calloc(8, 0), realloc(NULL, 0)};
  churn();
  for (size_t i = 0; i < COUNT(empty); i++) {
    REQUIRE(empty[i]);
    for (size_t j = 0; j < i; j++) REQUIRE(empty[i] != empty[j]);
  }
  for (size_t i = 0; i < COUNT(empty); i++) free(empty[i]);
  REQUIRE(realloc(allocate(100), 0) == NULL);

  void* block = make_block(200, 1);
  for (size_t i = 0; i < COUNT(huge); i++) {
    REQUIRE_ENOMEM(malloc(huge[i]));
    REQUIRE_ENOMEM(calloc(1, huge[i]));
    REQUIRE_ENOMEM(calloc(huge[i], 1 << 14));
    REQUIRE_ENOMEM(realloc(opaque(block), huge[i]));
    REQUIRE_ENOMEM(reallocarray(opaque(block), huge[i], 1 << 14));
  }
  check_block(block, 200, 1, "after a failed realloc");

  for (size_t size = 1; size <= 64 * MIB; size *= 4) {
    block = allocate(size);
    errno = EDOM;
    free(block);
    free(NULL);
    REQUIRE(errno == EDOM);
  }
}
