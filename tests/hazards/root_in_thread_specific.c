// A block stays alive while its only pointer is a pthread_setspecific value. glibc keeps the first
// 32 keys in the thread descriptor and the rest in tables from calloc.
#include "hazard.h"

static pthread_key_t keys[80];
static int holding, released;

static NOINLINE void stash(unsigned first_seed) {
  for (unsigned i = 0; i < COUNT(keys); i++)
    REQUIRE(pthread_setspecific(keys[i], make_parcel(first_seed + i)) == 0);
}

static void check(unsigned first_seed, const char* what) {
  for (unsigned i = 0; i < COUNT(keys); i++)
    check_parcel(pthread_getspecific(keys[i]), first_seed + i, what);
}

static void* hold_in_keys(void* unused) {
  stash(100);
  scrub();
  post(&holding);
  await(&released, 1);
  check(100, "held in a secondary thread's key");
  return unused;
}

int main(void) {
  for (size_t i = 0; i < COUNT(keys); i++) REQUIRE(pthread_key_create(&keys[i], NULL) == 0);
  stash(0);
  scrub();
  pthread_t holder = start_thread(hold_in_keys, NULL);
  await(&holding, 1);
  churn();
  post(&released);
  join_thread(holder);
  check(0, "held in the main thread's key");
}
