// The program's SIGSEGV handler gets the program's own faults and no others, and sigaction reports
// only what the program installed.
#include "hazard.h"

static char* trap_page;
static volatile sig_atomic_t faults;

static void open_trap_page(int signal_number, siginfo_t* info, void* context) {
  (void)signal_number, (void)context;
  if (info->si_addr != trap_page) fail("the handler got a fault that the program did not cause");
  faults++;
  mprotect(trap_page, PAGE, PROT_READ | PROT_WRITE);
}

int main(void) {
  trap_page = map_anonymous(PAGE, MAP_PRIVATE);
  void** old = make_pointer_block(16 * PAGE);
  churn();

  struct sigaction action = {.sa_sigaction = open_trap_page, .sa_flags = SA_SIGINFO}, previous;
  REQUIRE(sigaction(SIGSEGV, &action, &previous) == 0 && previous.sa_handler == SIG_DFL);
  for (int round = 0; round < 4; round++) {
    REQUIRE(mprotect(trap_page, PAGE, PROT_NONE) == 0);
    store_parcel(&old[round * 1024], round);
    scrub();
    churn_bytes(64 * MIB);
    *(volatile char*)trap_page = 1;
    REQUIRE(faults == round + 1);
  }
  for (int round = 0; round < 4; round++)
    check_parcel(old[round * 1024], round, "stored under the program's handler");
  REQUIRE(sigaction(SIGSEGV, NULL, &previous) == 0 && previous.sa_sigaction == open_trap_page);
}
