// Threads that allocate or wait are still collected when no signal can be queued, and when the
// process cannot be traced.
#include <sys/prctl.h>
#include "hazard.h"

int main(void) {
  REQUIRE(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0}) == 0);
  REQUIRE(prctl(PR_SET_DUMPABLE, 0) == 0);
  void* volatile parcel = make_parcel(1);
  scrub();
  start_churn();
  while (churning()) {
    litter(200, 100, NULL);
    usleep(100);
  }
  finish_churn();
  check_parcel(parcel, 1, "held by a thread that cannot be signalled");
}
