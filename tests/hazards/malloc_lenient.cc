// Small mistakes that glibc lets pass do no harm: a wrong size given to delete, a read after free,
// and writing up to the next multiple of 8. The smallest blocks are aligned to 16.
// cflags: -fsized-deallocation -fno-builtin
#include "hazard.h"

#include <new>

int main() {
  for (size_t size = 0; size <= 16; size++) REQUIRE(uintptr_t(allocate(size)) % 16 == 0);

  void* overrun[100];
  for (unsigned i = 0; i < COUNT(overrun); i++) overrun[i] = fill_block(allocate(17), 24, i);
  for (size_t size = 8; size <= 64 * KIB; size *= 2) {
    operator delete(opaque(operator new(size)), 64 * KIB / size);
    void* block = allocate(size);
    auto* stale = static_cast<volatile char*>(opaque(block));
    free(block);
    (void)*stale;
  }
  void* volatile parcel = make_parcel(1);
  churn();
  check_parcel(parcel, 1, "allocated after wrong sizes");
  for (unsigned i = 0; i < COUNT(overrun); i++) check_block(overrun[i], 24, i, "overrun block");
}
