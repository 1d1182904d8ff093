// Neither side of any kind of fork sees the other's writes to merged blocks, and a thread that
// sleeps on a process-shared semaphore in one is still woken afterwards.
// env: G1GC_COMPACT=on G1GC_STRESS=64m
// env: G1GC_COMPACT=on G1GC_STRESS=64m G1GC_BARRIER=mprotect
#include "merged.h"

#include <sched.h>
#include <semaphore.h>
#include <sys/syscall.h>

static int parent_has_written[2];

static int child(void* unused) {
  char byte;
  REQUIRE(read(parent_has_written[0], &byte, 1) == 1);
  check_survivors(0, "in the child");
  fill_survivors(2);
  _exit(unused != NULL);
}

static pid_t make_child(int form) {
  static _Alignas(16) char stack[64 * KIB];
  if (form == 0) return clone(child, stack + sizeof stack, SIGCHLD, NULL);
  pid_t process = form == 1 ? fork() : form == 2 ? _Fork() : (pid_t)syscall(SYS_fork);
  if (process == 0) child(NULL);
  return process;
}

static void* sleep_on(void* semaphore) {
  REQUIRE(sem_wait(semaphore) == 0);
  return NULL;
}

static void fork_past_sleeper(void) {
  sem_t* semaphore = (sem_t*)merged_survivor(0)->bytes;
  REQUIRE(sem_init(semaphore, 1, 0) == 0);
  pthread_t sleeper = start_thread(sleep_on, semaphore);
  usleep(50000);
  pid_t process = fork();
  if (process == 0) _exit(0);
  expect_exit(process, 0, "beside a sleeper");
  REQUIRE(sem_post(semaphore) == 0);
  join_thread(sleeper);
}

int main(void) {
  REQUIRE(pipe(parent_has_written) == 0);
  for (int form = 0; form < 4; form++) {
    merge_survivors();
    store_parcel(&merged_survivor(0)->link, 7);
    pid_t process = make_child(form);
    fill_survivors(1);
    REQUIRE(write(parent_has_written[1], "", 1) == 1);
    expect_exit(process, 0, "with merged spans");
    scrub();
    churn_bytes(64 * MIB);
    check_survivors(1, "in the parent");
    for (unsigned i = 0; i < SURVIVORS; i++)
      if (survivors[i]->link) check_parcel(survivors[i]->link, 7, "stored before the fork");
  }
  merge_survivors();
  fork_past_sleeper();
}
