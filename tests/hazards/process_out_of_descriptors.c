// Collections stay correct when no descriptor is free, so that nothing can be opened.
#include <sys/resource.h>
#include "hazard.h"

static void* global;

int main(void) {
  REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}) == 0);
  while (dup(STDERR_FILENO) >= 0) continue;
  REQUIRE(errno == EMFILE);

  void** old = make_pointer_block(4 * PAGE);
  void* volatile parcel = make_parcel(1);
  store_parcel(&global, 2);
  churn();
  store_parcel(&old[1000], 3);
  scrub();
  start_churn();
  finish_churn();
  check_parcel(parcel, 1, "held on the stack");
  check_parcel(global, 2, "held in a global");
  check_parcel(old[1000], 3, "stored into an old block");
}
