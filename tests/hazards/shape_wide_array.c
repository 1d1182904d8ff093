// An array of four million pointers, each to a block that points on, survives collections however
// small the mark stack is.
#include "hazard.h"

enum { WIDTH = 4000000 };

int main(void) {
  size_t*** array = allocate(WIDTH * sizeof *array);
  for (size_t i = 0; i < WIDTH; i++) {
    array[i] = allocate(sizeof **array);
    *array[i] = allocate(sizeof ***array);
    **array[i] = i;
  }
  churn();
  for (size_t i = 0; i < WIDTH; i++)
    if (!*array[i] || (uintptr_t)*array[i] >> 47 || **array[i] != i)
      fail("element %zu of a wide array was overwritten", i);
}
