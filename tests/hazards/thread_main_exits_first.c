// After main calls pthread_exit, collections go on and globals remain roots, and the process ends
// when the program's last thread does.
#include "hazard.h"

static pthread_t main_thread;
static void* global;
static int finished;

static NOINLINE void stash(void) { global = make_parcel(1); }

static void* outlive_main(void* unused) {
  join_thread(main_thread);
  stash();
  void* volatile parcel = make_parcel(2);
  churn();
  check_parcel(global, 1, "held in a global after main ended");
  check_parcel(parcel, 2, "held on a stack after main ended");
  post(&finished);
  return unused;
}

static void require_finished(void) { REQUIRE(finished); }

int main(void) {
  REQUIRE(atexit(require_finished) == 0);
  churn();
  main_thread = pthread_self();
  start_thread(outlive_main, NULL);
  pthread_exit(NULL);
}
