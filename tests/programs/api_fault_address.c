// The kernel reports a thread's last fault address with every later signal. It holds no block.
#include <setjmp.h>
#include "api.h"

static int has_faulted, is_done;
static struct g1gc_weak target;
static sigjmp_buf after_fault;

static void escape(int signal) { siglongjmp(after_fault, signal); }

static NOINLINE void execute_a_block(void) {
  void* block = allocate_zeroed(100);
  target = g1gc_make_weak(block);
  ((void (*)(void))block)();
}

static void* spin_after_fault(void* unused) {
  if (sigsetjmp(after_fault, 1) == 0) execute_a_block();
  scrub();
  post(&has_faulted);
  while (!peek(&is_done)) {
  }
  return unused;
}

int main(void) {
  REQUIRE(signal(SIGSEGV, escape) != SIG_ERR);
  pthread_t spinner = start_thread(spin_after_fault, NULL);
  await(&has_faulted, 1);
  collect();
  REQUIRE(is_cleared(target));
  post(&is_done);
  join_thread(spinner);
}
