// Shared by the cases of compaction: scattered survivors, and what has become of their spans.
#ifndef MERGED_H
#define MERGED_H

#include "hazard.h"

#include "g1gc.h"

enum { SURVIVOR_BYTES = 120, SURVIVORS = 8192, KEEP_ONE_IN = 32 };

struct survivor {
  void* link;
  unsigned char bytes[SURVIVOR_BYTES - sizeof(void*)];
};

static struct survivor* survivors[SURVIVORS];

static inline void fill_survivors(unsigned seed) {
  for (unsigned i = 0; i < SURVIVORS; i++)
    fill_block(survivors[i]->bytes, sizeof survivors[i]->bytes, seed + i);
}

static inline void check_survivors(unsigned seed, const char* what) {
  for (unsigned i = 0; i < SURVIVORS; i++)
    check_block(survivors[i]->bytes, sizeof survivors[i]->bytes, seed + i, what);
}

// Spreads them over about 32 MiB. Their neighbours stay until all are made, and are then garbage.
static NOINLINE void scatter_survivors(void) {
  const size_t count = (size_t)SURVIVORS * KEEP_ONE_IN;
  struct survivor** all = allocate(count * sizeof *all);
  uint64_t random = 1;
  for (size_t i = 0; i < count; i++) all[i] = allocate_zeroed(sizeof **all);
  for (size_t i = 0; i < SURVIVORS; i++)
    survivors[i] = all[i * KEEP_ONE_IN + next_random(&random) % KEEP_ONE_IN];
  opaque(memset(all, 0, count * sizeof *all));
  fill_survivors(0);
}

// How many mappings of merged spans overlap these bytes. Does not allocate.
static NOINLINE size_t count_merges(const void* start, size_t bytes) {
  static char maps[MIB];
  size_t length = 0, count = 0;
  int fd = open("/proc/self/maps", O_RDONLY);
  for (ssize_t got; (got = read(fd, maps + length, sizeof maps - 1 - length)) > 0;) length += got;
  REQUIRE(close(fd) == 0);
  maps[length] = 0;
  for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
    if (!strstr(line, "g1gc merged spans")) continue;
    uintptr_t begin = strtoul(line, &line, 16), end = strtoul(line + 1, NULL, 16);
    count += begin < (uintptr_t)start + bytes && (uintptr_t)start < end;
  }
  return count;
}

static inline size_t all_merges(void) { return count_merges(NULL, SIZE_MAX); }
static inline bool is_merged(const void* block) { return count_merges(block, 1) != 0; }

static inline void merge_survivors(void) {
  scatter_survivors();
  g1gc_collect();
  REQUIRE(all_merges() > 256);
  check_survivors(0, "after merging");
}

static inline struct survivor* merged_survivor(size_t from) {
  while (!is_merged(survivors[from])) REQUIRE(++from < SURVIVORS);
  return survivors[from];
}

#endif
