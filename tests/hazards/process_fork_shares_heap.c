// A forked worker that is collected goes on sharing the heap that it inherited.
#include "hazard.h"

static size_t private_dirty_bytes(void) {
  char usage[4 * KIB] = "";
  int file = open("/proc/self/smaps_rollup", O_RDONLY);
  REQUIRE(read(file, usage, sizeof usage - 1) > 0);
  return strtoul(strstr(usage, "Private_Dirty:") + strlen("Private_Dirty:"), NULL, 10) * KIB;
}

int main(void) {
  void* chain = NULL;
  size_t inherited = litter(200, 1000000, &chain);
  pid_t worker = fork();
  if (worker == 0) {
    void (*collect)(void) = dlsym(RTLD_DEFAULT, "g1gc_collect");
    REQUIRE(collect || !getenv("HAZARD_MUST_RECLAIM"));
    if (collect) collect();
    size_t copied = private_dirty_bytes();
    if (copied > inherited / 8) fail("the worker has copied %zu MiB", copied / MIB);
    _exit(0);
  }
  expect_exit(worker, 0, "worker");
  opaque(chain);
}
