// The kernel can write to old blocks on libc's behalf, or long after the call that named them.
// env: G1GC_STRESS=4m
// env: G1GC_STRESS=4m G1GC_BARRIER=mprotect
#include <aio.h>
#include <net/if.h>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include "hazard.h"

enum { STACK_BYTES = 128 * 1024 };
static int step;

static void* make_old(void) { return make_pointer_block(2 * PAGE); }

static int pipe_with(const char* text) {
  int ends[2];
  REQUIRE(pipe(ends) == 0 && write(ends[1], text, strlen(text)) > 0);
  return ends[0];
}

static void* die_holding(void* mutex) {
  REQUIRE(pthread_mutex_lock(mutex) == 0);
  post(&step);
  await(&step, 2);
  return NULL;
}

static void* wait_for(void* semaphore) {
  REQUIRE(sem_wait(semaphore) == 0);
  return NULL;
}

int main(void) {
  FILE* buffered = fdopen(pipe_with("a"), "r");
  REQUIRE(fgetc(buffered) == 'a' && dup2(pipe_with("b"), fileno(buffered)) >= 0);
  FILE* unbuffered = fdopen(pipe_with("c"), "r");
  setbuf(unbuffered, NULL);

  int ends[2];
  REQUIRE(pipe(ends) == 0);
  struct aiocb* request = make_old();
  *request = (struct aiocb){.aio_fildes = ends[0], .aio_buf = make_old(), .aio_nbytes = 1};
  request->aio_sigevent.sigev_notify = SIGEV_NONE;
  REQUIRE(aio_read(request) == 0);

  pthread_mutex_t* robust = make_old();
  pthread_mutexattr_t kind;
  REQUIRE(pthread_mutexattr_init(&kind) == 0);
  REQUIRE(pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST) == 0);
  REQUIRE(pthread_mutex_init(robust, &kind) == 0);
  pthread_t holder = start_thread(die_holding, robust);
  await(&step, 1);

  sem_t* shared = make_old();
  pthread_attr_t attributes;
  pthread_t waiter;
  REQUIRE(sem_init(shared, 1, 0) == 0 && pthread_attr_init(&attributes) == 0);
  REQUIRE(pthread_attr_setstack(&attributes, make_pointer_block(STACK_BYTES), STACK_BYTES) == 0);
  struct ifconf interfaces = {.ifc_len = PAGE, .ifc_buf = make_old()};
  struct timespec* time = make_old();
  churn();

  REQUIRE(pthread_create(&waiter, &attributes, wait_for, shared) == 0);
  REQUIRE(fgetc(buffered) == 'b' && fgetc(unbuffered) == 'c');
  REQUIRE(write(ends[1], "d", 1) == 1);
  REQUIRE(aio_suspend((const struct aiocb*[]){request}, 1, NULL) == 0 && aio_return(request) == 1);
  post(&step);
  join_thread(holder);
  REQUIRE(pthread_mutex_trylock(robust) == EOWNERDEAD);
  REQUIRE(ioctl(socket(AF_UNIX, SOCK_DGRAM, 0), SIOCGIFCONF, &interfaces) == 0);
  REQUIRE(clock_gettime(CLOCK_THREAD_CPUTIME_ID, time) == 0);
  churn_bytes(32 * MIB);
  REQUIRE(sem_post(shared) == 0);
  join_thread(waiter);
}
