// Blocks that only libc still points to stay alive: environment strings, and an open stream with
// unflushed output.
#include "hazard.h"

static NOINLINE void hand_to_libc(int fd) {
  char text[200] = "", *assignment;
  fill_block(text, sizeof text - 1, 1);
  REQUIRE(setenv("HAZARD_SET", text, 1) == 0);
  REQUIRE(asprintf(&assignment, "HAZARD_PUT=%s", text) > 0 && putenv(assignment) == 0);
  FILE* stream = fdopen(fd, "w");
  REQUIRE(stream && fputs(text, stream) >= 0);
}

int main(void) {
  int fd = memfd_create("output", 0);
  REQUIRE(fd >= 0);
  hand_to_libc(fd);
  churn();

  const char *set = getenv("HAZARD_SET"), *put = getenv("HAZARD_PUT");
  REQUIRE(set && put);
  check_block(set, 199, 1, "setenv value");
  check_block(put, 199, 1, "putenv value");

  char written[200];
  REQUIRE(fflush(NULL) == 0 && pread(fd, written, sizeof written, 0) == 199);
  check_block(written, 199, 1, "buffered output");
}
