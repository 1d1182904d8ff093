// A program started with 2 GiB of address space can allocate, start threads and map memory of its
// own, and gets ENOMEM beyond the limit.
#include <sys/resource.h>
#include "hazard.h"

int main(int argc, char** argv) {
  if (argc == 1) {
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){2048 * MIB, 2048 * MIB}) == 0);
    execl("/proc/self/exe", argv[0], "limited", NULL);
    fail("exec: %m");
  }

  void* volatile parcel = make_parcel(1);
  char *mapping = map_anonymous(256 * MIB, MAP_PRIVATE), *block = allocate(256 * MIB);
  mapping[256 * MIB - 1] = block[256 * MIB - 1] = 1;
  scrub();
  start_churn();
  finish_churn();

  errno = 0;
  REQUIRE(opaque(malloc(3072 * MIB)) == NULL && errno == ENOMEM);
  check_parcel(parcel, 1, "held under an address space limit");
  free(block);
}
