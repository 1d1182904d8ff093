// A program that replaces only the plain operator new and delete is reached through the other
// forms.
// cflags: -fsized-deallocation
#include "hazard.h"

#include <new>

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsized-deallocation"
#endif

static int live_blocks;

NOINLINE void* operator new(size_t size) {
  live_blocks++;
  return static_cast<char*>(allocate(size + 16)) + 16;
}

NOINLINE void operator delete(void* block) noexcept {
  live_blocks--;
  free(static_cast<char*>(block) - 16);
}

int main() {
  void* blocks[] = {opaque(operator new(8)), opaque(operator new[](8)), opaque(operator new[](8)),
                    opaque(operator new(8, std::nothrow)), opaque(operator new[](8, std::nothrow))};
  REQUIRE(peek(&live_blocks) == COUNT(blocks));
  operator delete(blocks[0], 8);
  operator delete[](blocks[1]);
  operator delete[](blocks[2], 8);
  operator delete(blocks[3], std::nothrow);
  operator delete[](blocks[4], std::nothrow);
  REQUIRE(peek(&live_blocks) == 0);
}
