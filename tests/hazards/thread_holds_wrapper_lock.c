// A collector calls no libc function that the program has replaced with one that takes a lock,
// which a stopped thread may hold.
// cflags: -rdynamic
#include <sys/syscall.h>
#include "hazard.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

int clock_gettime(clockid_t clock, struct timespec* time) {
  pthread_mutex_lock(&mutex);
  long result = syscall(SYS_clock_gettime, clock, time);
  pthread_mutex_unlock(&mutex);
  return (int)result;
}

int main(void) {
  void* volatile parcel = make_parcel(1);
  scrub();
  start_churn();
  while (churning()) seconds_now();
  finish_churn();
  check_parcel(parcel, 1, "held by the thread that reads the clock");
}
