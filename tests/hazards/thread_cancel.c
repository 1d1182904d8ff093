// Cancellation ends a blocked thread and runs its cleanup during collections, and malloc never acts
// as a cancellation point.
#include "hazard.h"

static int ends[2], cleanups, finished_allocating;

static void clean_up(void* parcel) {
  litter(200, 100, NULL);
  check_parcel(parcel, 1, "held for a cleanup handler");
  post(&cleanups);
}

static void* block_in_read(void* unused) {
  char byte;
  pthread_cleanup_push(clean_up, make_parcel(1));
  REQUIRE(read(ends[0], &byte, 1) == 1);
  pthread_cleanup_pop(0);
  return unused;
}

static void* allocate_with_cancel_pending(void* unused) {
  REQUIRE(pthread_cancel(pthread_self()) == 0);
  churn();
  post(&finished_allocating);
  pthread_testcancel();
  return unused;
}

int main(void) {
  REQUIRE(pipe(ends) == 0);
  pthread_t allocator = start_thread(allocate_with_cancel_pending, NULL);
  for (int round = 1; round <= 200; round++) {
    pthread_t reader = start_thread(block_in_read, NULL);
    usleep(round % 4 * 500);
    REQUIRE(pthread_cancel(reader) == 0 && join_thread(reader) == PTHREAD_CANCELED);
    REQUIRE(cleanups == round);
  }
  REQUIRE(join_thread(allocator) == PTHREAD_CANCELED);
  if (!finished_allocating) fail("a thread was cancelled inside malloc");
  churn();
}
