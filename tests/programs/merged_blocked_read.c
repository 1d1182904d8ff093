// A span that a blocked call may write is not merged, and a call that blocks on a merged block gets
// its data although pauses and a fork come between.
// env: G1GC_COMPACT=on G1GC_STRESS=64m
// env: G1GC_COMPACT=on G1GC_STRESS=64m G1GC_BARRIER=mprotect
#include "merged.h"

static int ends[2];
static int readers;

static void* read_into(void* block) {
  struct survivor* survivor = block;
  post(&readers);
  REQUIRE(read(ends[0], survivor->bytes, sizeof survivor->bytes) == sizeof survivor->bytes);
  return NULL;
}

static void read_across_collections(struct survivor* survivor) {
  int started = peek(&readers) + 1;
  pthread_t reader = start_thread(read_into, survivor);
  await(&readers, started);
  usleep(50000);
  g1gc_collect();
  pid_t process = fork();
  if (process == 0) _exit(0);
  expect_exit(process, 0, "beside a blocked read");
  unsigned char data[sizeof survivor->bytes];
  REQUIRE(write(ends[1], fill_block(data, sizeof data, 99), sizeof data) == sizeof data);
  join_thread(reader);
  check_block(survivor->bytes, sizeof data, 99, "read");
}

int main(void) {
  REQUIRE(pipe(ends) == 0);
  scatter_survivors();
  read_across_collections(survivors[SURVIVORS / 2]);
  REQUIRE(all_merges() > 256 && !is_merged(survivors[SURVIVORS / 2]));
  merge_survivors();
  read_across_collections(merged_survivor(0));
}
