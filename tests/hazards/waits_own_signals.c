// During collections the program's own signals still end its waits with EINTR, and a thread that
// jumps out of a wait from its handler keeps what it allocates afterwards.
// env: G1GC_STRESS=4m
// env: G1GC_STRESS=4m G1GC_BARRIER=mprotect
#include <poll.h>
#include <setjmp.h>
#include "hazard.h"

static int ends[2], finished;
static sigjmp_buf escape;

static void do_nothing(int number) { (void)number; }
static void jump_out(int number) { siglongjmp(escape, number); }

static void* be_interrupted(void* unused) {
  FILE* stream = fdopen(ends[0], "r");
  char byte;
  do {
    REQUIRE(read(ends[0], &byte, 1) == -1 && errno == EINTR);
    REQUIRE(poll(NULL, 0, -1) == -1 && errno == EINTR);
    REQUIRE(sleep(100) > 0);
    REQUIRE(fgetc(stream) == EOF && errno == EINTR);
    clearerr(stream);
  } while (churning());
  post(&finished);
  return unused;
}

static void* jump_and_allocate(void* unused) {
  sigset_t none;
  sigemptyset(&none);
  do {
    if (sigsetjmp(escape, 1) == 0) sigsuspend(&none);
    void* volatile parcel = make_parcel(1);
    litter_all_sizes(MIB, NULL);
    check_parcel(parcel, 1, "allocated after a jump out of a wait");
  } while (churning());
  post(&finished);
  return unused;
}

int main(void) {
  REQUIRE(pipe(ends) == 0);
  REQUIRE(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = do_nothing}, NULL) == 0);
  REQUIRE(signal(SIGUSR2, jump_out) == SIG_DFL && signal(SIGUSR2, jump_out) == jump_out);
  sigset_t only_in_waits;
  sigemptyset(&only_in_waits);
  sigaddset(&only_in_waits, SIGUSR2);
  REQUIRE(sigprocmask(SIG_BLOCK, &only_in_waits, NULL) == 0);

  start_churn();
  pthread_t interrupted = start_thread(be_interrupted, NULL);
  pthread_t jumper = start_thread(jump_and_allocate, NULL);
  while (peek(&finished) < 2) {
    pthread_kill(interrupted, SIGUSR1);
    pthread_kill(jumper, SIGUSR2);
    usleep(2000);
  }
  finish_churn();
}
