// A pointer one past the end of a block keeps it alive, also when the size fills a size class.
#include "hazard.h"

enum { COPIES = 8 };
static const size_t sizes[] = {16, 32, 4096, MIB};
static char* ends[COUNT(sizes)][COPIES];

static NOINLINE void stash(void) {
  for (size_t i = 0; i < COUNT(sizes); i++)
    for (unsigned copy = 0; copy < COPIES; copy++) {
      ends[i][copy] = (char*)make_block(sizes[i], copy) + sizes[i];
      litter(sizes[i], 1, NULL);  // Otherwise one block's end would be the next one's start.
    }
}

int main(void) {
  stash();
  churn();
  for (size_t i = 0; i < COUNT(sizes); i++)
    for (unsigned copy = 0; copy < COPIES; copy++)
      check_block(ends[i][copy] - sizes[i], sizes[i], copy, "held one past its end");
}
