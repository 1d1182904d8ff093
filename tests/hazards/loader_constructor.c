// A library's constructor starts a thread that is the first to need a collection, while the loader
// holds its lock. The library is found relative to its caller, and has TLS.
#include "hazard.h"

void** plugin_slot(void);

int main(void) {
  for (unsigned round = 0; round < 30; round++) {
    void* plugin = dlopen("$ORIGIN/loader_constructor.plugin.so", RTLD_NOW);
    if (!plugin) fail("dlopen: %s", dlerror());
    void** slot = PLUGIN_FUNCTION(plugin, plugin_slot)();
    store_parcel(slot, round);
    scrub();
    churn_bytes(4 * MIB);
    check_parcel(*slot, round, "held in a library's TLS");
    REQUIRE(dlclose(plugin) == 0);
    REQUIRE(setenv("CHURNED", "yes", 1) == 0);
  }
}
