// Timed waits of every kind end with a plain timeout, neither early nor never, while collections
// keep coming: through libc, through syscall(), inside stdio, and by an inline instruction.
// env:
// env: G1GC_BARRIER=mprotect
#include <aio.h>
#include <linux/futex.h>
#include <mqueue.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <threads.h>
#include "hazard.h"

enum { WAIT_MS = 150, ROUNDS = 2 };
#define SPAN (&(struct timespec){0, WAIT_MS * 1000000L})
#define SPAN_IN_US (&(struct timeval){0, WAIT_MS * 1000L})

int __poll_chk(struct pollfd* watched, nfds_t count, int timeout_ms, size_t bytes);

static sigset_t filled;
static int epoll, semaphores, finished;
static mqd_t queue;
static sem_t never_posted;
static struct aiocb never_done;

static struct timespec* deadline(clockid_t clock, struct timespec* time) {
  clock_gettime(clock, time);
  time->tv_nsec += WAIT_MS * 1000000L;
  time->tv_sec += time->tv_nsec / 1000000000;
  time->tv_nsec %= 1000000000;
  return time;
}
#define DEADLINE(clock) deadline(clock, &(struct timespec){0})

static int silent_socket(void) {
  int ends[2];
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  REQUIRE(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, SPAN_IN_US, sizeof(struct timeval)) == 0);
  return ends[0];
}

static int lonely_listener(void) {
  int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  REQUIRE(bind(listener, &(struct sockaddr){.sa_family = AF_UNIX}, sizeof(sa_family_t)) == 0);
  REQUIRE(listen(listener, 1) == 0);
  REQUIRE(setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, SPAN_IN_US, sizeof(struct timeval)) == 0);
  return listener;
}

static long inline_nanosleep(const struct timespec* span) {
  long result;
  __asm__ volatile("mov $35, %%eax; syscall"
                   : "=a"(result)
                   : "D"(span), "S"(0L)
                   : "rcx", "r11", "memory");
  return result;
}

static int wait_for_condition(void) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&mutex);
  return pthread_cond_timedwait(&condition, &mutex, DEADLINE(CLOCK_REALTIME));
}

#define FAILS(call, error) ((call) == -1 && errno == (error))

// Each is true if it reported a plain timeout.
#define WAITS(X)                                                                                \
  X(usleep, usleep(WAIT_MS * 1000) == 0)                                                        \
  X(clock_nanosleep, clock_nanosleep(CLOCK_MONOTONIC, 0, SPAN, NULL) == 0)                      \
  X(thrd_sleep, thrd_sleep(SPAN, NULL) == 0)                                                    \
  X(poll_chk, __poll_chk(NULL, 0, WAIT_MS, 0) == 0)                                             \
  X(ppoll, ppoll(NULL, 0, SPAN, &filled) == 0)                                                  \
  X(pselect, pselect(0, NULL, NULL, NULL, SPAN, &filled) == 0)                                  \
  X(epoll_pwait, epoll_pwait(epoll, buffer, 1, WAIT_MS, &filled) == 0)                          \
  X(sigtimedwait, FAILS(sigtimedwait(&filled, buffer, SPAN), EAGAIN))                           \
  X(sem_clockwait,                                                                              \
    FAILS(sem_clockwait(&never_posted, CLOCK_MONOTONIC, DEADLINE(CLOCK_MONOTONIC)), ETIMEDOUT)) \
  X(semtimedop, FAILS(semtimedop(semaphores, (&(struct sembuf){0, -1, 0}), 1, SPAN), EAGAIN))   \
  X(mq_timedreceive,                                                                            \
    FAILS(mq_timedreceive(queue, buffer, PAGE, NULL, DEADLINE(CLOCK_REALTIME)), ETIMEDOUT))     \
  X(aio_suspend, FAILS(aio_suspend((const struct aiocb*[]){&never_done}, 1, SPAN), EAGAIN))     \
  X(recv, FAILS(recv(silent_socket(), buffer, 1, 0), EAGAIN))                                   \
  X(read, FAILS(read(silent_socket(), buffer, 1), EAGAIN))                                      \
  X(accept, FAILS(accept(lonely_listener(), NULL, NULL), EAGAIN))                               \
  X(fgetc, FAILS(fgetc(fdopen(silent_socket(), "r")), EAGAIN))                                  \
  X(condition, wait_for_condition() == ETIMEDOUT)                                               \
  X(raw_futex, FAILS(syscall(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, SPAN), ETIMEDOUT))    \
  X(raw_epoll_wait, syscall(SYS_epoll_wait, epoll, buffer, 1, WAIT_MS) == 0)                    \
  X(inline_nanosleep, inline_nanosleep(SPAN) == 0)

#define DEFINE(name, times_out)                                                  \
  static void* in_##name(void* buffer) {                                         \
    for (int round = 0; round < ROUNDS; round++) {                               \
      double start = seconds_now();                                              \
      if (!(times_out) || seconds_now() - start < 0.9e-3 * WAIT_MS)              \
        fail(#name " returned after %.3f s (errno: %m)", seconds_now() - start); \
    }                                                                            \
    post(&finished);                                                             \
    return buffer;                                                               \
  }
WAITS(DEFINE)

#define LIST(name, times_out) in_##name,
static void* (*const waits[])(void*) = {WAITS(LIST)};

static void remove_semaphores(void) { semctl(semaphores, 0, IPC_RMID); }

int main(void) {
  memset(&filled, 0xff, sizeof filled);
  REQUIRE((epoll = epoll_create1(0)) >= 0 && sem_init(&never_posted, 0, 0) == 0);
  REQUIRE((semaphores = semget(IPC_PRIVATE, 1, 0600)) >= 0 && atexit(remove_semaphores) == 0);
  char name[32];
  snprintf(name, sizeof name, "/hazard-%d", getpid());
  queue = mq_open(name, O_RDWR | O_CREAT, 0600, &(struct mq_attr){.mq_maxmsg = 1, .mq_msgsize = 8});
  REQUIRE(queue >= 0 && mq_unlink(name) == 0);
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  never_done = (struct aiocb){.aio_fildes = ends[0], .aio_buf = allocate(1), .aio_nbytes = 1};
  REQUIRE(aio_read(&never_done) == 0);

  for (size_t i = 0; i < COUNT(waits); i++) start_thread(waits[i], make_pointer_block(PAGE));
  churn();
  while (peek(&finished) < (int)COUNT(waits)) {
    churn_bytes(8 * MIB);
    usleep(10000);
  }
}
