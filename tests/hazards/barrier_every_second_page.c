// Writing every second page of 300 MiB of old data loses no pointer, and leaves the program room
// for mappings of its own.
// env:
// env: G1GC_BARRIER=mprotect
#include "hazard.h"

enum { PAGES = 300 * 256, WORDS = PAGE / sizeof(void*), OWN_MAPPINGS = 20000 };

int main(void) {
  void** old = allocate_zeroed(PAGES * PAGE);
  churn_bytes(512 * MIB);
  for (size_t page = 0; page < PAGES; page += 2) old[page * WORDS] = make_block(32, page);

  char* own = map_anonymous(OWN_MAPPINGS * PAGE, MAP_PRIVATE);
  for (size_t page = 0; page < OWN_MAPPINGS; page += 2)
    REQUIRE(mprotect(own + page * PAGE, PAGE, PROT_NONE) == 0);
  REQUIRE(munmap(own, OWN_MAPPINGS * PAGE) == 0);

  churn();
  for (size_t page = 0; page < PAGES; page += 2)
    check_block(old[page * WORDS], 32, page, "stored in one of many dirty pages");
}
