// Owns a block from the time it is loaded, under the loader's lock, until it is unloaded.
#include "hazard.h"

static void* state[16384];

void check_state(void) { check_block(state[16000], 1000, 1, "held by a library being reloaded"); }

__attribute__((constructor)) static void load(void) { state[16000] = make_block(1000, 1); }

__attribute__((destructor)) static void unload(void) {
  check_state();
  free(state[16000]);
}
