// sigwait and signalfd on a full set receive only the signals that the program sent.
#include <sys/signalfd.h>
#include "hazard.h"

static sigset_t all;
static int waiting;

static void* wait_with_sigwait(void* unused) {
  int number;
  post(&waiting);
  REQUIRE(sigwait(&all, &number) == 0);
  if (number != SIGHUP) fail("sigwait received signal %d", number);
  return unused;
}

static void* wait_with_signalfd(void* unused) {
  struct signalfd_siginfo info;
  int fd = signalfd(-1, &all, 0);
  post(&waiting);
  REQUIRE(read(fd, &info, sizeof info) == sizeof info);
  if (info.ssi_signo != SIGHUP) fail("signalfd received signal %u", info.ssi_signo);
  return unused;
}

int main(void) {
  sigfillset(&all);
  REQUIRE(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
  pthread_t waiters[] = {start_thread(wait_with_sigwait, NULL),
                         start_thread(wait_with_signalfd, NULL)};
  await(&waiting, COUNT(waiters));
  churn();
  for (size_t i = 0; i < COUNT(waiters); i++) {
    REQUIRE(pthread_kill(waiters[i], SIGHUP) == 0);
    join_thread(waiters[i]);
  }

  // No thread of the program accepts this, so it must stay pending.
  REQUIRE(kill(getpid(), SIGINT) == 0);
  usleep(50000);
  REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0}) == SIGINT);
}
