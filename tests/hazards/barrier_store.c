// A new block stays alive when a plain store or memcpy puts its only pointer into an old block.
#include "hazard.h"

static const size_t slot_counts[] = {2, 25, 512, 5000, 500000};
static void **by_store[COUNT(slot_counts)], **by_memcpy[COUNT(slot_counts)];

static NOINLINE void stash(size_t i) {
  size_t last = slot_counts[i] - 1;
  by_store[i][last] = make_parcel(1);
  void** staging = allocate_zeroed(slot_counts[i] * sizeof(void*));
  staging[last] = make_parcel(2);
  memcpy(by_memcpy[i], staging, slot_counts[i] * sizeof(void*));
  explicit_bzero(&staging[last], sizeof(void*));
}

int main(void) {
  for (size_t i = 0; i < COUNT(slot_counts); i++) {
    by_store[i] = make_pointer_block(slot_counts[i] * sizeof(void*));
    by_memcpy[i] = allocate_zeroed(slot_counts[i] * sizeof(void*));
  }
  churn();
  for (size_t i = 0; i < COUNT(slot_counts); i++) stash(i);
  churn();
  for (size_t i = 0; i < COUNT(slot_counts); i++) {
    check_parcel(by_store[i][slot_counts[i] - 1], 1, "stored into an old block");
    check_parcel(by_memcpy[i][slot_counts[i] - 1], 2, "copied into an old block");
  }
}
