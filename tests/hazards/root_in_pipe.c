// A block stays alive while its only pointer is in a pipe, on its way from one thread to another.
#include "hazard.h"

enum { MESSAGES = 4 };
static int ends[2], sent, released;

static NOINLINE void send_parcel(unsigned seed) {
  void* parcel = make_parcel(seed);
  REQUIRE(write(ends[1], &parcel, sizeof parcel) == sizeof parcel);
}

static void* produce(void* unused) {
  for (unsigned i = 0; i < MESSAGES; i++) send_parcel(i);
  scrub();
  post(&sent);
  await(&released, 1);
  return unused;
}

int main(void) {
  REQUIRE(pipe(ends) == 0);
  pthread_t producer = start_thread(produce, NULL);
  await(&sent, 1);
  churn();
  for (unsigned i = 0; i < MESSAGES; i++) {
    void* parcel;
    REQUIRE(read(ends[0], &parcel, sizeof parcel) == sizeof parcel);
    check_parcel(parcel, i, "held in a pipe");
  }
  post(&released);
  join_thread(producer);
}
