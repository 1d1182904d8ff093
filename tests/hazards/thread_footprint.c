// Threads cost little memory: hundreds that hold one small block each, and thousands that come and
// go, allocating until the last round of their key destructors.
#include "hazard.h"

static pthread_key_t key;
static pthread_barrier_t all_hold;

static void allocate_again(void* block) {
  free(block);
  static __thread int rounds;
  if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS) pthread_setspecific(key, allocate_zeroed(3000));
}

static void* hold_block(void* barrier) {
  pthread_setspecific(key, allocate_zeroed(100));
  if (barrier) pthread_barrier_wait(barrier);
  return NULL;
}

int main(void) {
  pthread_t holders[200];
  REQUIRE(pthread_key_create(&key, allocate_again) == 0);
  REQUIRE(pthread_barrier_init(&all_hold, NULL, COUNT(holders)) == 0);
  for (size_t i = 0; i < COUNT(holders); i++) holders[i] = start_thread(hold_block, &all_hold);
  for (size_t i = 0; i < COUNT(holders); i++) join_thread(holders[i]);
  for (int i = 0; i < 10000; i++) join_thread(start_thread(hold_block, NULL));
  size_t peak = peak_rss_bytes();
  if (peak > 48 * MIB) fail("peak RSS is %zu MiB", peak / MIB);
}
