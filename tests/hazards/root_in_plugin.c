// A block stays alive while its only pointer is in the data or the dynamic TLS of a library that
// was loaded after collections had begun.
#include "hazard.h"

void** data_slot(void);
void** tls_slot(void);

static void* plugin;
static int holding, released;

static void* hold_in_plugin_tls(void* unused) {
  store_parcel(PLUGIN_FUNCTION(plugin, tls_slot)(), 3);
  scrub();
  post(&holding);
  await(&released, 1);
  check_parcel(*PLUGIN_FUNCTION(plugin, tls_slot)(), 3, "held in a secondary thread's dynamic TLS");
  return unused;
}

int main(void) {
  churn_bytes(128 * MIB);
  plugin = open_plugin(RTLD_NOW);
  store_parcel(PLUGIN_FUNCTION(plugin, data_slot)(), 1);
  store_parcel(PLUGIN_FUNCTION(plugin, tls_slot)(), 2);
  scrub();
  pthread_t holder = start_thread(hold_in_plugin_tls, NULL);
  await(&holding, 1);
  churn();
  post(&released);
  join_thread(holder);
  check_parcel(*PLUGIN_FUNCTION(plugin, data_slot)(), 1, "held in a library's data");
  check_parcel(*PLUGIN_FUNCTION(plugin, tls_slot)(), 2, "held in the main thread's dynamic TLS");
}
