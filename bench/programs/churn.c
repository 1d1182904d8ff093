// churn pairs|window|handoff|grow: programs that free all they allocate, for the plain cost of
// malloc, free and realloc.
#include "bench.h"

#include <pthread.h>
#include <stdatomic.h>

static size_t small_size(uint64_t random) { return 8 + random % (random & 0x700 ? 120 : 1000); }

// A few blocks at a time, freed newest first.
static void pairs(void) {
  uint64_t seed = 1;
  for (long i = 0; i < 30000000; i++) {
    uint64_t random = next_random(&seed);
    char* blocks[4];
    for (int k = 0; k < 4; k++) *(blocks[k] = allocate(8 + (random >> 8 * k & 127))) = 1;
    for (int k = 4; k--;) free(blocks[k]);
  }
}

// A million live blocks, replaced in random order.
static void window(void) {
  enum { SLOTS = 1 << 20 };
  static char* slots[SLOTS];
  uint64_t seed = 1;
  for (long i = 0; i < 20000000; i++) {
    uint64_t random = next_random(&seed);
    char** slot = &slots[random >> 44];
    free(*slot);
    *(*slot = allocate(small_size(random))) = 1;
  }
}

enum { BATCH = 4096, BATCHES = 10000 };
static char** _Atomic mailbox;

static void* consume(void* unused) {
  for (int i = 0; i < BATCHES; i++) {
    char** batch;
    while (!(batch = atomic_exchange(&mailbox, NULL))) sched_yield();
    for (int k = 0; k < BATCH; k++) free(batch[k]);
    free(batch);
  }
  return unused;
}

// One thread allocates and another frees.
static void handoff(void) {
  pthread_t consumer;
  require(!pthread_create(&consumer, NULL, consume, NULL), "thread");
  uint64_t seed = 1;
  for (int i = 0; i < BATCHES; i++) {
    char** batch = allocate(BATCH * sizeof *batch);
    for (int k = 0; k < BATCH; k++) *(batch[k] = allocate(small_size(next_random(&seed)))) = 1;
    while (atomic_load(&mailbox)) sched_yield();
    atomic_store(&mailbox, batch);
  }
  pthread_join(consumer, NULL);
}

// Buffers grown by realloc to 64 MiB and filled as they grow.
static void grow(void) {
  for (int round = 0; round < 30; round++) {
    char* buffer = NULL;
    for (size_t used = 0, size = 16; size < 64 << 20; used = size, size += size / 4) {
      require((buffer = realloc(buffer, size)) != NULL, "realloc");
      memset(buffer + used, 'x', size - used);
      require(buffer[used / 2] == 'x', "contents");
    }
    free(buffer);
  }
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } patterns[] = {{"pairs", pairs}, {"window", window}, {"handoff", handoff}, {"grow", grow}};
  for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
    if (argc < 2 || strcmp(argv[1], patterns[i].name)) continue;
    double start = now_ms();
    patterns[i].run();
    printf("time_ms=%.0f peak_mib=%.0f\n", now_ms() - start, peak_mib());
    return 0;
  }
  require(0, "usage: churn pairs|window|handoff|grow");
}
