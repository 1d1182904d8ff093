// A queue's first node is left in a frame that has returned, and on the stack of a thread that has
// ended. Neither keeps the later nodes alive.
#include "hazard.h"

static void** newest;

static NOINLINE void* leave_in_frame(void* unused) {
  void* frame[16 * KIB];
  for (size_t i = 0; i < COUNT(frame); i++) frame[i] = i < 100 ? newest : NULL;
  opaque(frame);
  return unused;
}

static NOINLINE size_t append(void) {
  void** node = allocate_zeroed(PAGE);
  if (newest) *newest = node;
  newest = node;
  return PAGE;
}

int main(void) {
  append();
  leave_in_frame(NULL);
  join_thread(start_thread(leave_in_frame, NULL));
  expect_reclaimed(append, "nodes behind a dead frame");
}
