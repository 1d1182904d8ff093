// The program can use the signals that collectors like to take. Each handler runs exactly as often
// as its signal was raised.
#include "hazard.h"

static int deliveries[NSIG];

static void count_delivery(int number) { post(&deliveries[number]); }

static bool is_used(int number) {
  return number == SIGUSR1 || number == SIGUSR2 || number == SIGPWR || number == SIGXCPU ||
         number >= SIGRTMIN;
}

int main(void) {
  struct sigaction action = {.sa_handler = count_delivery};
  for (int number = 1; number <= SIGRTMAX; number++)
    if (is_used(number) && sigaction(number, &action, NULL) != 0)
      fail("cannot handle signal %d: %m", number);

  void* volatile parcel = make_parcel(1);
  scrub();
  int rounds = 0;
  start_churn();
  do {
    for (int number = 1; number <= SIGRTMAX; number++)
      if (is_used(number)) REQUIRE(raise(number) == 0);
    rounds++;
  } while (churning());
  finish_churn();

  for (int number = 1; number <= SIGRTMAX; number++)
    if (is_used(number) && deliveries[number] != rounds)
      fail("signal %d: raised %d times, handled %d times", number, rounds, deliveries[number]);
  check_parcel(parcel, 1, "held by the signalling thread");
}
