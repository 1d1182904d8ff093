// A pointer to the middle or last byte of a block, or one with a tag in its low bits, keeps the
// whole block alive.
#include "hazard.h"

static const size_t sizes[] = {16, 32, 200, 4096, 40000, MIB};
static char *middle[COUNT(sizes)], *last[COUNT(sizes)];
static uintptr_t tagged[8];

static NOINLINE void stash(void) {
  for (size_t i = 0; i < COUNT(sizes); i++) {
    middle[i] = (char*)make_block(sizes[i], 1) + sizes[i] / 2;
    last[i] = (char*)make_block(sizes[i], 2) + sizes[i] - 1;
  }
  for (unsigned tag = 1; tag < COUNT(tagged); tag++)
    tagged[tag] = (uintptr_t)make_parcel(tag) | tag;
}

int main(void) {
  stash();
  churn();
  for (size_t i = 0; i < COUNT(sizes); i++) {
    check_block(middle[i] - sizes[i] / 2, sizes[i], 1, "held by its middle");
    check_block(last[i] - (sizes[i] - 1), sizes[i], 2, "held by its last byte");
  }
  for (unsigned tag = 1; tag < COUNT(tagged); tag++)
    check_parcel((void*)(tagged[tag] & ~(uintptr_t)7), tag, "held with a low-bit tag");
}
