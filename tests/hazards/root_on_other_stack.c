// A block stays alive while its only pointer is on another thread's stack, at any depth.
#include "hazard.h"

enum { DEPTH = 32 };
static int holding, released;

static NOINLINE void descend(unsigned depth) {
  void* volatile frame[1024] = {0};
  frame[depth] = make_parcel(depth);
  if (depth < DEPTH) {
    descend(depth + 1);
  } else {
    scrub();
    post(&holding);
    await(&released, 1);
  }
  check_parcel(frame[depth], depth, "held on another thread's stack");
}

static void* hold_on_stack(void* unused) {
  descend(1);
  return unused;
}

int main(void) {
  pthread_t holder = start_thread(hold_on_stack, NULL);
  await(&holding, 1);
  churn();
  post(&released);
  join_thread(holder);
}
