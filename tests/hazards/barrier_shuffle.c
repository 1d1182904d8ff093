// No block is lost while several threads move the only pointers between old blocks during
// collections. Each item must be found exactly once at the end.
#include "hazard.h"

enum { HOLDERS = 8192, ITEMS = HOLDERS, PAYLOAD = 60, THREADS = 3 };

struct item {
  unsigned id;
  char payload[PAYLOAD];
};

static struct item** holders[HOLDERS];

static struct item* make_item(unsigned id) {
  struct item* item = allocate(sizeof *item);
  item->id = id;
  fill_block(item->payload, PAYLOAD, id);
  return item;
}

static unsigned check_item(const struct item* item) {
  check_block(item->payload, PAYLOAD, item->id, "shuffled item");
  REQUIRE(item->id < ITEMS + THREADS);
  return item->id;
}

static void* shuffle(void* id) {
  uint64_t random = (uintptr_t)id;
  struct item* carried = make_item((uintptr_t)id);
  for (unsigned step = 1; churning(); step++) {
    carried =
        __atomic_exchange_n(holders[next_random(&random) % HOLDERS], carried, __ATOMIC_ACQ_REL);
    if (step % 256 == 0 && step < 50000000) carried = make_item(check_item(carried));
  }
  return carried;
}

int main(void) {
  for (unsigned i = 0; i < HOLDERS; i++) {
    holders[i] = allocate_zeroed(2 * KIB);
    *holders[i] = make_item(i);
  }
  churn();

  start_churn();
  pthread_t threads[THREADS];
  for (uintptr_t i = 0; i < THREADS; i++) threads[i] = start_thread(shuffle, (void*)(ITEMS + i));
  finish_churn();

  static char times_seen[ITEMS + THREADS];
  for (unsigned i = 0; i < THREADS; i++) times_seen[check_item(join_thread(threads[i]))]++;
  churn_bytes(128 * MIB);
  for (unsigned i = 0; i < HOLDERS; i++) times_seen[check_item(*holders[i])]++;
  for (unsigned id = 0; id < COUNT(times_seen); id++)
    if (times_seen[id] != 1) fail("item %u was found %d times", id, times_seen[id]);
}
