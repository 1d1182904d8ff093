// Calls whichever allocator the loader binds this library to.
#include <stdlib.h>

void* plugin_malloc(size_t size) { return malloc(size); }
void* plugin_realloc(void* block, size_t size) { return realloc(block, size); }
void plugin_free(void* block) { free(block); }
