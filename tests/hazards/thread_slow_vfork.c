// A thread that is suspended in vfork keeps its blocks, even one that only a register holds, and
// does not hold up collections while its child waits.
#include "hazard.h"

static int ends[2], child_waiting;
static void* handover;

static NOINLINE void stash(void) { handover = make_parcel(1); }

__attribute__((used, noreturn)) static void run_child(void) {
  char byte;
  scrub();
  post(&child_waiting);
  _exit(read(ends[0], &byte, 1) == 1 ? 0 : 1);
}

static void* spawn(void* unused) {
  pid_t child;
  __asm__ volatile(
      "xor %%ebx, %%ebx; xchg %[handover], %%rbx\n"
      "call vfork@PLT\n"
      "test %%eax, %%eax; jnz 1f\n"
      "xor %%ebx, %%ebx; and $-16, %%rsp; call run_child\n"
      "1: mov %%rbx, %[handover]"
      : "=a"(child), [handover] "+m"(handover)
      :
      : "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc", "memory");
  expect_exit(child, 0, "vfork");
  return unused;
}

int main(void) {
  REQUIRE(pipe(ends) == 0);
  stash();
  scrub();
  pthread_t spawner = start_thread(spawn, NULL);
  await(&child_waiting, 1);
  churn();
  REQUIRE(write(ends[1], "", 1) == 1);
  join_thread(spawner);
  check_parcel(handover, 1, "held in a register across vfork");
}
