// A pointer with a tag or a NaN box in its top 16 bits keeps its block alive, from a global and
// from another block.
#include "hazard.h"

static const uint64_t tags[] = {0x0001, 0x00ff, 0x7ffc, 0x8000, 0xfff9, 0xffff};
static uint64_t in_global[COUNT(tags)], *in_block;

static void* untag(uint64_t value) { return (void*)(value << 16 >> 16); }

static NOINLINE void stash(uint64_t* values) {
  for (size_t i = 0; i < COUNT(tags); i++)
    values[i] = tags[i] << 48 | (uintptr_t)make_parcel(tags[i]);
}

int main(void) {
  in_block = allocate(sizeof in_global);
  stash(in_global);
  stash(in_block);
  churn();
  for (size_t i = 0; i < COUNT(tags); i++) {
    check_parcel(untag(in_global[i]), tags[i], "held with a high tag in a global");
    check_parcel(untag(in_block[i]), tags[i], "held with a high tag in a block");
  }
}
