// A program runs under small limits on its data and address space, locking all its memory takes
// little, and huge pages are as they were for the programs that it starts.
#include "hazard.h"

#include <sys/prctl.h>

int main(int argc, char** argv) {
  if (argc == 1) {
    const char* huge_pages_off = prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) ? "1" : "0";
    churn();
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){256 * MIB, 256 * MIB}) == 0);
    REQUIRE(setrlimit(RLIMIT_DATA, &(struct rlimit){64 * MIB, 64 * MIB}) == 0);
    execl("/proc/self/exe", argv[0], huge_pages_off, NULL);
    fail("exec: %m");
  }
  REQUIRE(prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == (argv[1][0] == '1'));
  REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0 || errno == ENOMEM || errno == EPERM);
  check_parcel(make_parcel(1), 1, "allocated under limits");
  REQUIRE(peak_rss_bytes() < 32 * MIB);
  REQUIRE(munlockall() == 0);
  free(make_block(32 * MIB, 2));
}
