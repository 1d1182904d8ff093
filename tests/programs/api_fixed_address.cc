// g1gc.h in a C++ program that is not position-independent, with the preload and then without.
// cflags: -fno-pic -no-pie
#include "api.h"

int main(int count, char** arguments) {
  const bool is_preloaded = count == 1;
  void* block = g1gc_malloc_unscanned(16);
  const g1gc_weak weak = g1gc_make_weak(block);
  g1gc_pin(block);
  g1gc_collect();
  g1gc_unpin(block);
  REQUIRE(block != nullptr && g1gc_get_weak(weak) == block);
  free(block);

  g1gc_stats stats{};
  REQUIRE((g1gc_get_stats(&stats) != 0) == is_preloaded);
  REQUIRE(stats.full_collections == (is_preloaded ? 1 : 0));
  REQUIRE(dlerror() == nullptr);
  if (!is_preloaded) return 0;
  unsetenv("LD_PRELOAD");
  execl(arguments[0], arguments[0], "alone", nullptr);
  fail("exec: %m");
}
