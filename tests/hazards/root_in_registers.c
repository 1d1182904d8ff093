// A block stays alive while its only pointer is in a general or vector register of a running
// thread.
#include "hazard.h"

static void *general, *vector;
static int holding, released;

static NOINLINE void stash(void) {
  general = make_parcel(1);
  vector = make_parcel(2);
}

static void* hold_in_registers(void* unused) {
  __asm__ volatile(
      "mov %[general], %%r10\n"
      "movq %[vector], %%xmm9\n"
      "movq $0, %[general]\n"
      "movq $0, %[vector]\n"
      "movl $1, %[holding]\n"
      "1: pause\n"
      "cmpl $0, %[released]\n"
      "je 1b\n"
      "mov %%r10, %[general]\n"
      "movq %%xmm9, %[vector]"
      : [general] "+m"(general), [vector] "+m"(vector), [holding] "=m"(holding)
      : [released] "m"(released)
      : "r10", "xmm9", "cc", "memory");
  return unused;
}

int main(void) {
  stash();
  scrub();  // A new thread inherits its creator's registers.
  pthread_t holder = start_thread(hold_in_registers, NULL);
  await(&holding, 1);
  churn();
  post(&released);
  join_thread(holder);
  check_parcel(general, 1, "held in r10");
  check_parcel(vector, 2, "held in xmm9");
}
