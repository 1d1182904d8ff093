// After collections a program can enter a new user namespace, which takes a single thread. It is
// still collected after it has changed its root to a directory with no /proc.
#include "hazard.h"

#include <sched.h>

int main(void) {
  void** old = make_pointer_block(4 * PAGE);
  churn_bytes(64 * MIB);
  if (unshare(CLONE_NEWUSER) != 0) {
    REQUIRE(errno != EINVAL);
    return 77;
  }
  if (chroot("/usr") != 0) return 77;
  REQUIRE(chdir("/") == 0 && access("/proc/self", F_OK) != 0);
  store_parcel(&old[1000], 1);
  churn();
  check_parcel(old[1000], 1, "stored after chroot");
}
