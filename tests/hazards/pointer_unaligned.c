// A pointer in a packed struct keeps its block alive at every misalignment, from a global and from
// another block.
#include "hazard.h"

struct __attribute__((packed)) record {
  char kind;
  void* parcel;
};

enum { RECORDS = 7 };  // Nine bytes each, so their pointers lie 1 to 7 bytes off alignment.
static _Alignas(8) struct record in_global[RECORDS];
static struct record* in_block;

static NOINLINE void stash(struct record* records) {
  for (unsigned i = 0; i < RECORDS; i++) records[i] = (struct record){'p', make_parcel(i)};
}

int main(void) {
  in_block = allocate(sizeof in_global);
  stash(in_global);
  stash(in_block);
  churn();
  for (unsigned i = 0; i < RECORDS; i++) {
    check_parcel(in_global[i].parcel, i, "held unaligned in a global");
    check_parcel(in_block[i].parcel, i, "held unaligned in a block");
  }
}
