// Sleeps and timed waits are neither cut short nor given EINTR while another thread allocates.
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include "hazard.h"

static int epoll, waiting, released;
static sem_t never_posted;

// Each waits for one second and says whether it reported a plain timeout.
static bool in_sleep(void) { return sleep(1) == 0; }
static bool in_nanosleep(void) { return nanosleep(&(struct timespec){1, 0}, NULL) == 0; }
static bool in_poll(void) { return poll(NULL, 0, 1000) == 0; }
static bool in_select(void) { return select(0, NULL, NULL, NULL, &(struct timeval){1, 0}) == 0; }
static bool in_epoll_wait(void) {
  return epoll_wait(epoll, &(struct epoll_event){0}, 1, 1000) == 0;
}

static bool in_sem_timedwait(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  return sem_timedwait(&never_posted, &deadline) == -1 && errno == ETIMEDOUT;
}

static struct wait {
  const char* name;
  bool (*times_out)(void);
} waits[] = {
    {"sleep", in_sleep},   {"nanosleep", in_nanosleep},   {"poll", in_poll},
    {"select", in_select}, {"epoll_wait", in_epoll_wait}, {"sem_timedwait", in_sem_timedwait}};

static void* keep_waiting(void* argument) {
  const struct wait* wait = argument;
  post(&waiting);
  while (!peek(&released)) {
    double start = seconds_now();
    if (!wait->times_out() || seconds_now() - start < 0.99)
      fail("%s returned after %.3f s of 1 s (errno: %m)", wait->name, seconds_now() - start);
  }
  return NULL;
}

static void* pause_forever(void* unused) {
  (void)unused;
  post(&waiting);
  pause();
  fail("pause returned although the program sent no signal");
}

int main(void) {
  REQUIRE((epoll = epoll_create1(0)) >= 0 && sem_init(&never_posted, 0, 0) == 0);
  pthread_t waiters[COUNT(waits)];
  for (size_t i = 0; i < COUNT(waits); i++) waiters[i] = start_thread(keep_waiting, &waits[i]);
  start_thread(pause_forever, NULL);
  await(&waiting, COUNT(waits) + 1);
  churn();
  post(&released);
  for (size_t i = 0; i < COUNT(waits); i++) join_thread(waiters[i]);
}
