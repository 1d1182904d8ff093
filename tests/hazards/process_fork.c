// A program can fork while another thread allocates. Afterwards each side collects its own heap,
// sees stores into old blocks, and is unaffected by the other.
#include "hazard.h"

enum { FORKS = 2 };
static void** old;

static void run_child(unsigned inherited) {
  check_parcel(old[0], inherited, "inherited by the child");
  store_parcel(&old[1000], 100);
  scrub();
  churn_bytes(128 * MIB);
  check_parcel(old[0], inherited, "stored just before fork, in the child");
  check_parcel(old[1000], 100, "stored in the child");
  _exit(0);
}

int main(void) {
  old = make_pointer_block(4 * PAGE);
  churn_bytes(128 * MIB);
  start_churn();
  for (unsigned round = 0; round < FORKS; round++) {
    store_parcel(&old[0], round);
    pid_t child = fork();
    if (child == 0) run_child(round);
    store_parcel(&old[1000], 200);
    scrub();
    churn_bytes(64 * MIB);
    expect_exit(child, 0, "fork");
    check_parcel(old[0], round, "stored just before fork, in the parent");
    check_parcel(old[1000], 200, "stored in the parent");
  }
  finish_churn();
}
