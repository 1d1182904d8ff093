// Threads can start and end in quick succession during collections, and their key destructors can
// allocate and keep blocks up to the last round.
#include "hazard.h"

enum { WAVES = 100, WAVE_SIZE = 8 };
static pthread_key_t key;
static __thread unsigned id, rounds;
static int destroyed;

static void destroy(void* parcel) {
  litter(1000, 64, NULL);
  check_parcel(parcel, id + rounds, "held during thread exit");
  if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS)
    REQUIRE(pthread_setspecific(key, make_parcel(id + rounds)) == 0);
  else
    post(&destroyed);
}

static void* live_briefly(void* number) {
  id = (uintptr_t)number * PTHREAD_DESTRUCTOR_ITERATIONS;
  REQUIRE(pthread_setspecific(key, make_parcel(id)) == 0);
  return NULL;
}

int main(void) {
  REQUIRE(pthread_key_create(&key, destroy) == 0);
  start_churn();
  for (uintptr_t wave = 0; wave < WAVES; wave++) {
    pthread_t threads[WAVE_SIZE];
    for (size_t i = 0; i < WAVE_SIZE; i++)
      threads[i] = start_thread(live_briefly, (void*)(wave * WAVE_SIZE + i));
    for (size_t i = 0; i < WAVE_SIZE; i++)
      REQUIRE(i % 2 ? pthread_detach(threads[i]) == 0 : join_thread(threads[i]) == NULL);
  }
  await(&destroyed, WAVES * WAVE_SIZE);
  finish_churn();
}
