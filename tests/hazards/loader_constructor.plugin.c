// Churns, the first time that it is loaded, on a thread that its constructor waits for.
#include "hazard.h"

static __thread void* slot;

void** plugin_slot(void) { return &slot; }

__attribute__((constructor)) static void construct(void) {
  if (getenv("CHURNED")) return;
  start_churn();
  finish_churn();
}
