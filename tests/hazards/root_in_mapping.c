// A block stays alive while its only pointer is in memory that the program got from mmap (private
// or shared) or from sbrk.
#include "hazard.h"

int main(void) {
  void** private_memory = map_anonymous(16 * MIB, MAP_PRIVATE);
  void** shared_memory = map_anonymous(MIB, MAP_SHARED);
  char* old_break = sbrk(16 * PAGE);
  REQUIRE(old_break != (void*)-1);
  void** break_memory = (void**)(((uintptr_t)old_break + PAGE) & ~(PAGE - 1));

  store_parcel(&private_memory[1000000], 1);
  store_parcel(&shared_memory[1000], 2);
  store_parcel(&break_memory[1000], 3);
  churn();
  check_parcel(private_memory[1000000], 1, "held in private anonymous memory");
  check_parcel(shared_memory[1000], 2, "held in shared anonymous memory");
  check_parcel(break_memory[1000], 3, "held in sbrk memory");
}
