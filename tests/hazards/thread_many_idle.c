// Collections finish in reasonable time, and lose nothing, with 500 idle threads.
#include "hazard.h"

enum { THREADS = 500 };
static pthread_barrier_t barrier;

static void* idle(void* seed) {
  void* volatile parcel = make_parcel((uintptr_t)seed);
  scrub();
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  check_parcel(parcel, (uintptr_t)seed, "held by an idle thread");
  return NULL;
}

int main(void) {
  static pthread_t threads[THREADS];
  REQUIRE(pthread_barrier_init(&barrier, NULL, THREADS + 1) == 0);
  for (uintptr_t i = 0; i < THREADS; i++) threads[i] = start_thread(idle, (void*)i);
  pthread_barrier_wait(&barrier);
  churn();
  pthread_barrier_wait(&barrier);
  for (size_t i = 0; i < THREADS; i++) join_thread(threads[i]);
}
