// A block stays alive while its only pointer is the result of a thread that has ended but has not
// been joined.
#include "hazard.h"

static int ending;

static void* produce(void* seed) {
  void* volatile parcel = make_parcel((uintptr_t)seed);
  scrub();
  post(&ending);
  if ((uintptr_t)seed % 2) pthread_exit(parcel);
  return parcel;
}

int main(void) {
  pthread_t threads[8];
  for (uintptr_t i = 0; i < COUNT(threads); i++) threads[i] = start_thread(produce, (void*)i);
  await(&ending, COUNT(threads));
  usleep(100000);
  churn();
  for (unsigned i = 0; i < COUNT(threads); i++)
    check_parcel(join_thread(threads[i]), i, "held as a thread's result");
}
