// Fork handlers that were registered before any constructor may allocate and wait for threads that
// do, while other threads allocate with streams locked, and fork too.
#include "hazard.h"

static int finished;

static void* allocate_a_little(void* unused) {
  free(allocate(MIB));
  return unused;
}

static void wait_for_worker(void) { join_thread(start_thread(allocate_a_little, NULL)); }
static void allocate_in_handler(void) { allocate_a_little(NULL); }

static void preinit(void) {
  pthread_atfork(wait_for_worker, allocate_in_handler, allocate_in_handler);
}
__attribute__((section(".preinit_array"), used)) static void (*preinit_entry)(void) = preinit;

static void* allocate_under_lock(void* stream) {
  while (!peek(&finished)) {
    flockfile(stream);
    litter(100 * KIB, 4, NULL);
    funlockfile(stream);
    usleep(100);
  }
  return NULL;
}

static void* flush_all(void* unused) {
  while (!peek(&finished)) fflush(NULL);
  return unused;
}

static void* fork_often(void* unused) {
  for (int round = 0; round < 30; round++) {
    pid_t child = fork();
    if (child == 0) _exit(litter(1000, 1000, NULL) == 0);
    expect_exit(child, 0, "fork");
  }
  return unused;
}

int main(void) {
  void* volatile parcel = make_parcel(1);
  churn();
  pthread_t allocator = start_thread(allocate_under_lock, stdout),
            flusher = start_thread(flush_all, NULL);
  pthread_t forker = start_thread(fork_often, NULL);
  fork_often(NULL);
  join_thread(forker);
  post(&finished);
  join_thread(allocator);
  join_thread(flusher);
  check_parcel(parcel, 1, "held while forking");
}
