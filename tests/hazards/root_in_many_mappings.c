// Ten thousand mappings, a sparse terabyte, and mappings that come and go during collections.
#include "hazard.h"

enum { PAGES = 5000, STRIDE = 100, WORDS = PAGE / sizeof(void*) };

int main(void) {
  void** fenced = map_anonymous(2 * PAGES * PAGE, MAP_PRIVATE);
  for (size_t i = 0; i < PAGES; i++) {
    fenced[2 * i * WORDS] = i % STRIDE == 0 ? make_parcel(i) : NULL;
    REQUIRE(mprotect(&fenced[(2 * i + 1) * WORDS], PAGE, PROT_NONE) == 0);
  }
  void** sparse = map_anonymous(MIB * MIB, MAP_PRIVATE | MAP_NORESERVE);
  store_parcel(&sparse[MIB * MIB / 16], 1);
  scrub();

  start_churn();
  while (churning()) {
    void** passing = map_anonymous(16 * PAGE, MAP_PRIVATE);
    passing[0] = passing;
    REQUIRE(munmap(passing, 16 * PAGE) == 0);
  }
  finish_churn();

  for (size_t i = 0; i < PAGES; i += STRIDE)
    check_parcel(fenced[2 * i * WORDS], i, "held between guards");
  check_parcel(sparse[MIB * MIB / 16], 1, "held in a sparse mapping");
}
