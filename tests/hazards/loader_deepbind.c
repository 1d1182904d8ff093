// A library opened with RTLD_DEEPBIND, which looks up malloc in libc first, can trade blocks with
// the program: each side resizes, frees and keeps alive what the other allocated.
#include "hazard.h"

void* plugin_malloc(size_t size);
void* plugin_realloc(void* block, size_t size);
void plugin_free(void* block);

int main(void) {
  void* plugin = open_plugin(RTLD_NOW | RTLD_DEEPBIND);
  for (size_t size = 16; size <= MIB; size *= 4) {
    void* theirs = fill_block(PLUGIN_FUNCTION(plugin, plugin_malloc)(size), size, 1);
    REQUIRE((theirs = realloc(theirs, 3 * size)));
    check_block(theirs, size, 1, "library's block resized by the program");
    free(theirs);

    void* ours = PLUGIN_FUNCTION(plugin, plugin_realloc)(make_block(size, 2), 3 * size);
    REQUIRE(ours);
    check_block(ours, size, 2, "program's block resized by the library");
    PLUGIN_FUNCTION(plugin, plugin_free)(ours);
  }

  void** holder = PLUGIN_FUNCTION(plugin, plugin_malloc)(64);
  store_parcel(holder, 3);
  churn();
  check_parcel(*holder, 3, "held in the library's block");
}
