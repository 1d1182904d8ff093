// Whatever text stands in for /proc/PID/smaps, it yields no more mappings than it has lines.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/check.h"
#include "scanner/roots/mappings.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  namespace mappings = g1gc::scanner::mappings;
  const int file = memfd_create("smaps", 0);
  G1GC_CHECK(write(file, data, size) == static_cast<ssize_t>(size));
  if (mappings::load_table(file)) {
    long count = 0;
    G1GC_CHECK(mappings::for_each(mappings::kUserSpace, mappings::Only::kAny,
                                  [&](const mappings::Mapping&) { ++count; }));
    G1GC_CHECK(count <= std::count(data, data + size, '\n'));
  }
  close(file);
  return 0;
}
