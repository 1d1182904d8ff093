// Leaks blocks that grow and then are trimmed to their final size.
#include "leak.h"

int main(void) {
  for (int count = 0; count < 8000; count++) {
    used(realloc(used(realloc(used(malloc(12000)), 16000)), 13500));
  }
}
