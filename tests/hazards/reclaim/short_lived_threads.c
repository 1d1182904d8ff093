// What short-lived threads leak, from their stacks and their TLS, is reclaimed after they end.
#include "hazard.h"

enum { THREADS = 4 };
static __thread void* local_chain;

static void* leak_and_end(void* unused) {
  void* stack_chain = NULL;
  for (size_t size = 64; size <= 8 * KIB; size *= 2) {
    litter(size, 64 * KIB / size, &stack_chain);
    litter(size, 64 * KIB / size, &local_chain);
  }
  return unused;
}

static size_t leak(void) {
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) threads[i] = start_thread(leak_and_end, NULL);
  for (size_t i = 0; i < THREADS; i++) join_thread(threads[i]);
  return THREADS * MIB;
}

int main(void) { expect_reclaimed(leak, "short-lived threads"); }
