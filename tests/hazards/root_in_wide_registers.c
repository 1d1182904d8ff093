// A block stays alive while its only pointer is in the red zone, in the upper half of a ymm
// register, or in a zmm register above 15.
#include "hazard.h"

enum { RED_ZONE, YMM, ZMM, PLACES };
static void* parcels[PLACES];
static int holding, released;

static NOINLINE void stash(void) {
  for (int place = 0; place < PLACES; place++) parcels[place] = make_parcel(place);
}

// `hide` moves rax to the place, and `fetch` brings it back.
#define HOLD(place, hide, fetch)                                                            \
  __asm__ volatile("xor %%eax, %%eax; xchg %[parcel], %%rax\n" hide                         \
                   "\nxor %%eax, %%eax; lock incl %[holding]\n"                             \
                   "1: pause; cmpl $0, %[released]; je 1b\n" fetch "\nmov %%rax, %[parcel]" \
                   : [parcel] "+m"(parcels[place]), [holding] "+m"(holding)                 \
                   : [released] "m"(released)                                               \
                   : "rax", "xmm8", "xmm9", "cc", "memory")

static void* hold(void* number) {
  intptr_t place = (intptr_t)number;
  scrub();
  if (place == RED_ZONE) {
    HOLD(RED_ZONE, "mov %%rax, -128(%%rsp)", "mov -128(%%rsp), %%rax");
  } else if (place == YMM && __builtin_cpu_supports("avx")) {
    HOLD(
        YMM,
        "vmovq %%rax, %%xmm8; vinsertf128 $1, %%xmm8, %%ymm9, %%ymm9; vpxor %%xmm8, %%xmm8, %%xmm8",
        "vextractf128 $1, %%ymm9, %%xmm8; vmovq %%xmm8, %%rax");
  } else if (place == ZMM && __builtin_cpu_supports("avx512f")) {
    HOLD(ZMM, "vmovq %%rax, %%xmm31", "vmovq %%xmm31, %%rax");
  } else {
    post(&holding);
  }
  return NULL;
}

int main(void) {
  stash();
  scrub();
  pthread_t holders[PLACES];
  for (intptr_t place = 0; place < PLACES; place++)
    holders[place] = start_thread(hold, (void*)place);
  await(&holding, PLACES);
  churn();
  post(&released);
  for (int place = 0; place < PLACES; place++) {
    join_thread(holders[place]);
    check_parcel(parcels[place], place, "held in a wide register or the red zone");
  }
}
