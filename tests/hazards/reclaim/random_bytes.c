// Blocks full of random bytes are reclaimed next to 64 MiB of live random data: words that merely
// resemble pointers must not keep much alive.
#include "hazard.h"

static uint64_t random_state = 1;
static uint64_t* live[1024];

static uint64_t* make_random_block(size_t size) {
  uint64_t* block = allocate(size);
  for (size_t i = 0; i < size / sizeof *block; i++) block[i] = next_random(&random_state);
  return opaque(block);
}

static size_t leak(void) {
  size_t size = (size_t)64 << next_random(&random_state) % 15;
  make_random_block(size);
  return size;
}

int main(void) {
  for (size_t i = 0; i < COUNT(live); i++) live[i] = make_random_block(64 * KIB);
  expect_reclaimed(leak, "random bytes");

  uint64_t replay = 1;
  for (size_t i = 0; i < COUNT(live); i++)
    for (size_t word = 0; word < 64 * KIB / sizeof **live; word++)
      REQUIRE(live[i][word] == next_random(&replay));
}
