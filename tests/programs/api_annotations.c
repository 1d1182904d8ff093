// Pins hold, unscanned blocks do not, and weak references tell which is which.
// env:
// env: G1GC_BARRIER=none
// env: G1GC_COLLECTOR=serial G1GC_FREE=ignore
// env: G1GC_COLLECTOR=parallel G1GC_BARRIER=mprotect
// env: G1GC_COLLECTOR=cms G1GC_STRESS=2m G1GC_VERIFY=on
// env: G1GC_MARKING=snapshot G1GC_STRESS=2m G1GC_VERIFY=on
#include "api.h"

static NOINLINE struct g1gc_weak make_pinned_parcel(int pins) {
  char* parcel = make_parcel(1);
  for (int i = 0; i < pins; i++) g1gc_pin(parcel + i);
  return g1gc_make_weak(parcel);
}

static NOINLINE void check_and_unpin(struct g1gc_weak weak) {
  check_parcel(g1gc_get_weak(weak), 1, "pinned");
  g1gc_unpin(g1gc_get_weak(weak));
}

static NOINLINE void pins_are_counted(void) {
  struct g1gc_weak weak = make_pinned_parcel(2);
  for (int i = 0; i < 2; i++) {
    collect();
    churn_bytes(24 * MIB);
    check_and_unpin(weak);
  }
  collect();
  REQUIRE(is_cleared(weak));
}

static NOINLINE void free_target(struct g1gc_weak weak) { free(g1gc_get_weak(weak)); }

static NOINLINE void free_ends_pins_and_references(void) {
  struct g1gc_weak first = make_pinned_parcel(1);
  free_target(first);
  struct g1gc_weak successor = make_pinned_parcel(0);
  REQUIRE(is_cleared(first) && !is_cleared(successor));
  collect();
  REQUIRE(is_cleared(successor));
}

static NOINLINE struct g1gc_weak store_target(void** slot) {
  store_parcel(slot, 2);
  return g1gc_make_weak(*slot);
}

static NOINLINE void unscanned_blocks_stay_so(void) {
  static const size_t sizes[] = {100, 101, 120, 5000, MIB, 2 * MIB, 20 * MIB, 64};
  void** block = g1gc_malloc_unscanned(sizes[0]);
  fill_block(block + 1, 32, 3);
  for (size_t i = 0; i < COUNT(sizes); i++) {
    block = realloc(block, sizes[i]);
    struct g1gc_weak weak = store_target(block);
    collect();
    REQUIRE(is_cleared(weak));
    check_block(block + 1, 32, 3, "unscanned");
  }
  free(block);
}

static NOINLINE void other_memory_is_left_alone(void) {
  static int global;
  g1gc_pin(NULL);
  g1gc_pin(&global);
  g1gc_unpin(&global);
  struct g1gc_weak weak = g1gc_make_weak(&global);
  collect();
  REQUIRE(g1gc_get_weak(weak) == &global);
  REQUIRE(is_cleared(g1gc_make_weak(NULL)) && is_cleared((struct g1gc_weak){0, 0}));
}

int main(void) {
  pins_are_counted();
  free_ends_pins_and_references();
  unscanned_blocks_stay_so();
  other_memory_is_left_alone();
  struct g1gc_stats stats = read_stats();
  REQUIRE(stats.reclaiming && stats.full_collections >= 13 && stats.invalid_frees == 0);
  REQUIRE(stats.allocated_bytes >= 48 * MIB && stats.reclaimed_bytes >= 40 * MIB);
}
