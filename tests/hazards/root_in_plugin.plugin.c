// The thread-local array is too large for spare static TLS, so the loader takes it from malloc.
static void* data[4096];
static __thread void* local[512];

void** data_slot(void) { return &data[4000]; }
void** tls_slot(void) { return &local[500]; }
