// server [LIVE_MIB] [MILLION_REQUESTS] [HOT_PERCENT]: a leaky in-memory store under load.
// Each request builds scratch data and frees only half of it. One in sixteen replaces a record and
// leaks the old one; nine such updates in ten fall on the hot share of the keys. Stalls are the
// gaps between batches of requests, as the program itself sees them.
#include "bench.h"

enum { FIELDS = 3, RECORD_BYTES = 256, BATCH = 16, SCRATCH = 12, LONG_STALL_MS = 10 };

struct field {
  struct field* next;
  uint64_t key;
  char text[48];
};
struct record {
  uint64_t key;
  struct field* fields;
  char name[32];
};

static struct record** table;

static struct record* make_record(uint64_t key) {
  struct record* r = allocate(sizeof *r);
  *r = (struct record){.key = key, .name = "record"};
  for (int i = 0; i < FIELDS; i++) {
    struct field* f = allocate(sizeof *f);
    *f = (struct field){.next = r->fields, .key = key, .text = "some text that a field holds"};
    r->fields = f;
  }
  return r;
}

static void verify(uint64_t key) {
  int seen = 0;
  for (const struct field* f = table[key]->fields; f; f = f->next) seen += f->key == key;
  require(table[key]->key == key && seen == FIELDS, "record");
}

static void use_scratch(uint64_t random) {
  char* pieces[SCRATCH];
  for (int i = 0; i < SCRATCH; i++, random >>= 4) {
    size_t size = 16 + 16 * (random & 15);
    pieces[i] = memset(allocate(size), 'a' + i, size);
  }
  for (int i = 0; i < SCRATCH; i++) {
    require(pieces[i][15] == 'a' + i, "scratch");
    if (i % 2) free(pieces[i]);
  }
}

int main(int argc, char** argv) {
  uint64_t records = (number_arg(argc, argv, 1, 1024) << 20) / RECORD_BYTES;
  long requests = number_arg(argc, argv, 2, 12) * 1000000;
  uint64_t hot = records * number_arg(argc, argv, 3, 1) / 100, seed = 1;
  double start = now_ms();
  table = calloc(records, sizeof *table);
  require(table != NULL, "table");
  for (uint64_t key = 0; key < records; key++) table[key] = make_record(key);

  double loaded = now_ms(), last = loaded, max_stall = 0;
  long long_stalls = 0;
  for (long done = 0; done < requests; done += BATCH) {
    for (int i = 0; i < BATCH; i++) use_scratch(next_random(&seed));
    uint64_t key = next_random(&seed) % (next_random(&seed) % 10 ? hot : records);
    verify(key);
    table[key] = make_record(key);
    double time = now_ms();
    if (time - last > max_stall) max_stall = time - last;
    long_stalls += time - last > LONG_STALL_MS;
    last = time;
  }
  for (uint64_t key = 0; key < records; key++) verify(key);
  printf("time_ms=%.0f load_ms=%.0f max_stall_ms=%.1f stalls_over_10ms=%ld peak_mib=%.0f\n",
         last - start, loaded - start, max_stall, long_stalls, peak_mib());
}
