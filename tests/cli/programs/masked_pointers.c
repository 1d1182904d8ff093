// Holds blocks by pointers that are XORed with the argument, works for a while, and frees them.
#include <stdint.h>

#include "leak.h"

enum { BLOCKS = 2000 };

static volatile uintptr_t held[BLOCKS];

static NOINLINE void hold_blocks(uintptr_t mask) {
  for (int index = 0; index < BLOCKS; index++) held[index] = (uintptr_t)malloc(64) ^ mask;
}

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  const uintptr_t mask = strtoull(argv[1], NULL, 16);
  hold_blocks(mask);
  for (int round = 0; round < 8000; round++) free(used(malloc(1000)));
  for (int index = 0; index < BLOCKS; index++) free((void*)(held[index] ^ mask));
}
