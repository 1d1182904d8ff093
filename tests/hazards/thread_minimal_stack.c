// Threads with PTHREAD_STACK_MIN stacks can allocate, set off collections and be stopped for them.
// cflags: -Wl,-z,now
#include "hazard.h"

static void* churn_on_small_stack(void* seed) {
  void* volatile parcel = make_parcel((uintptr_t)seed);
  void** old = make_pointer_block(PAGE);
  churn_bytes(128 * MIB);
  *old = make_parcel(9);
  churn_bytes(128 * MIB);
  check_parcel(parcel, (uintptr_t)seed, "held on a minimal stack");
  check_parcel(*old, 9, "stored from a minimal stack");
  return NULL;
}

int main(void) {
  pthread_attr_t attributes;
  REQUIRE(pthread_attr_init(&attributes) == 0);
  REQUIRE(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
  pthread_t threads[2];
  for (uintptr_t i = 0; i < COUNT(threads); i++)
    REQUIRE((errno = pthread_create(&threads[i], &attributes, churn_on_small_stack, (void*)i)) ==
            0);
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
}
