// A pointer one element before an array keeps it alive. ISO C forbids the idiom, but numerical code
// uses it to index from 1.
#include "hazard.h"

enum { COPIES = 4 };
static const size_t lengths[] = {2, 8, 25, 512, 5000, 131072};
static double* vectors[COUNT(lengths)][COPIES];

static NOINLINE void stash(void) {
  for (size_t i = 0; i < COUNT(lengths); i++)
    for (unsigned copy = 0; copy < COPIES; copy++) {
      size_t size = lengths[i] * sizeof(double);
      litter(size, 1, NULL);  // Otherwise this pointer would lie in the previous array.
      vectors[i][copy] = (double*)make_block(size, copy) - 1;
    }
}

int main(void) {
  stash();
  churn();
  for (size_t i = 0; i < COUNT(lengths); i++)
    for (unsigned copy = 0; copy < COPIES; copy++)
      check_block(&vectors[i][copy][1], lengths[i] * sizeof(double), copy, "held as base - 1");
}
