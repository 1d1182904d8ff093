// libc's own use of its set-id signal keeps working during collections.
// env: G1GC_STRESS=4m
#include "hazard.h"

static void* spin(void* unused) {
  while (churning()) sched_yield();
  return unused;
}

int main(void) {
  start_churn();
  pthread_t spinner = start_thread(spin, NULL);
  while (churning()) {
    REQUIRE(setgid(getgid()) == 0);
    usleep(20000);
  }
  join_thread(spinner);
  finish_churn();
}
