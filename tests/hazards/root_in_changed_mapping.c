// A mapping still keeps blocks alive after mremap has moved and grown it, or mprotect has made it
// read-only.
#include "hazard.h"

int main(void) {
  void** moved = map_anonymous(PAGE, MAP_PRIVATE);
  void** frozen = map_anonymous(PAGE, MAP_PRIVATE);
  churn_bytes(128 * MIB);

  store_parcel(&moved[1], 1);
  void* destination = map_anonymous(MIB, MAP_PRIVATE);
  moved = mremap(moved, PAGE, MIB, MREMAP_MAYMOVE | MREMAP_FIXED, destination);
  REQUIRE(moved == destination);
  store_parcel(&moved[100000], 2);

  store_parcel(&frozen[1], 3);
  REQUIRE(mprotect(frozen, PAGE, PROT_READ) == 0);

  churn();
  check_parcel(moved[1], 1, "held in a moved mapping");
  check_parcel(moved[100000], 2, "held in the grown part of a mapping");
  check_parcel(frozen[1], 3, "held in a read-only mapping");
}
