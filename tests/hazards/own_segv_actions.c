// Once collections run, each kind of SIGSEGV action still does what it does without them.
// env:
// env: G1GC_BARRIER=mprotect
#include <setjmp.h>
#include "hazard.h"

static void** old;
static char* forbidden;
static sigjmp_buf escape;

static void fault(void) { *(volatile char*)forbidden = 1; }

static void store_and_jump(int number) {
  old[1000] = old[0];
  siglongjmp(escape, number);
}

static void store_and_return(int number) { old[number] = old[0]; }

static NOINLINE int overflow(int depth) {
  volatile char frame[PAGE];
  frame[0] = 1;
  return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}

static void* survive_overflow(void* unused) {
  REQUIRE(sigaltstack(&(stack_t){.ss_sp = allocate(64 * KIB), .ss_size = 64 * KIB}, NULL) == 0);
  struct sigaction action = {.sa_handler = store_and_jump, .sa_flags = SA_ONSTACK};
  sigfillset(&action.sa_mask);
  REQUIRE(sigaction(SIGSEGV, &action, NULL) == 0);
  churn_bytes(64 * MIB);
  if (sigsetjmp(escape, 1) == 0) overflow(0);
  return unused;
}

static void expect_fatal(void (*handler)(int), int flags) {
  pid_t child = fork();
  if (child == 0) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    churn_bytes(64 * MIB);
    fault();
    _exit(0);
  }
  int status;
  REQUIRE(waitpid(child, &status, 0) == child);
  REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

int main(void) {
  REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
  forbidden = map_anonymous(PAGE, MAP_PRIVATE);
  REQUIRE(mprotect(forbidden, PAGE, PROT_NONE) == 0);
  old = make_pointer_block(4 * PAGE);
  churn();

  expect_fatal(SIG_DFL, 0);
  expect_fatal(SIG_IGN, 0);
  expect_fatal(store_and_return, SA_RESETHAND);

  REQUIRE(signal(SIGSEGV, SIG_IGN) == SIG_DFL && raise(SIGSEGV) == 0);
  REQUIRE(signal(SIGSEGV, store_and_jump) == SIG_IGN);
  if (sigsetjmp(escape, 1) == 0) {
    fault();
    fail("the handler did not run");
  }
  join_thread(start_thread(survive_overflow, NULL));
}
