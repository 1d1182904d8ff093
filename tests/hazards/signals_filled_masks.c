// Masks filled by memset, which names libc's own signals too, do not stop collections: set by a raw
// call, as a handler's mask, or for the length of a wait.
// env:
// env: G1GC_BARRIER=mprotect
#include <sys/syscall.h>
#include "hazard.h"

static sigset_t filled;
static void** old;
static int spinning, released;

static void spin(int slot) {
  void* volatile parcel = make_parcel(slot);
  scrub();
  post(&spinning);
  while (!peek(&released)) sched_yield();
  old[slot] = parcel;
  check_parcel(parcel, slot, "held with every signal blocked");
}

static void* under_raw_mask(void* unused) {
  uint64_t shown = 0;
  REQUIRE(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &filled, NULL, sizeof shown) == 0);
  spin(0);
  REQUIRE(syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &shown, sizeof shown) == 0);
  REQUIRE(~shown == (1U << (SIGKILL - 1) | 1U << (SIGSTOP - 1)));
  return unused;
}

static void* under_handler_mask(void* unused) {
  struct sigaction action = {.sa_handler = spin, .sa_mask = filled};
  REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &action) == 0);
  REQUIRE(action.sa_handler == spin && sigismember(&action.sa_mask, SIGSEGV));
  raise(SIGUSR1);
  return unused;
}

static void* under_wait_mask(void* unused) {
  sigset_t during = filled;
  sigdelset(&during, SIGUSR2);
  REQUIRE(signal(SIGUSR2, spin) != SIG_ERR && pthread_sigmask(SIG_BLOCK, &filled, NULL) == 0);
  raise(SIGUSR2);
  REQUIRE(sigsuspend(&during) == -1 && errno == EINTR);
  return unused;
}

int main(void) {
  memset(&filled, 0xff, sizeof filled);
  old = make_pointer_block(4 * PAGE);
  pthread_t threads[] = {start_thread(under_raw_mask, NULL), start_thread(under_handler_mask, NULL),
                         start_thread(under_wait_mask, NULL)};
  await(&spinning, COUNT(threads));
  churn();
  post(&released);
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
}
