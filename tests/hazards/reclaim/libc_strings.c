// Strings that libc allocates for the program, in strdup, strndup and asprintf, are reclaimed.
// cflags: -fno-builtin
#include "hazard.h"

static char text[2000];

static size_t leak(void) {
  static size_t serial;
  const char* suffix = text + serial++ % 1900;
  char *copy = strdup(suffix), *prefix = strndup(suffix, 80), *joined;
  REQUIRE(copy && prefix);
  int length = asprintf(&joined, "%s%s", prefix, copy);
  REQUIRE(length > 80 && strcmp(joined + 80, suffix) == 0);
  return 2 * (size_t)length;
}

int main(void) {
  memset(text, 'x', sizeof text - 1);
  expect_reclaimed(leak, "libc strings");
}
