// While a thread is in a handler on its alternate signal stack, that stack and the interrupted one
// both keep blocks alive.
#include "hazard.h"

static int holding, released;

// The signal is raised synchronously, so the handler may allocate.
static void hold_in_handler(int signal_number) {
  void* volatile parcel = make_parcel(signal_number);
  scrub();
  post(&holding);
  await(&released, 1);
  check_parcel(parcel, signal_number, "held on the alternate stack");
}

static void* take_signal(void* unused) {
  stack_t stack = {.ss_sp = map_anonymous(256 * KIB, MAP_PRIVATE), .ss_size = 256 * KIB};
  REQUIRE(sigaltstack(&stack, NULL) == 0);
  void* volatile parcel = make_parcel(1);
  scrub();
  raise(SIGALRM);
  check_parcel(parcel, 1, "held on the interrupted stack");
  return unused;
}

int main(void) {
  struct sigaction action = {.sa_handler = hold_in_handler, .sa_flags = SA_ONSTACK};
  REQUIRE(sigaction(SIGALRM, &action, NULL) == 0);
  pthread_t holder = start_thread(take_signal, NULL);
  await(&holding, 1);
  churn();
  post(&released);
  join_thread(holder);
}
