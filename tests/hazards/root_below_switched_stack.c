// A program switches by hand to a stack that is a local array, so live frames lie below the stack
// pointer and no call of libc says so.
#include "hazard.h"

void call_on_stack(void (*routine)(void), char* top);
__asm__(
    ".pushsection .text\n"
    "call_on_stack:\n"
    "  push %rbp; mov %rsp, %rbp; mov %rsi, %rsp\n"
    "  call *%rdi\n"
    "  leave; ret\n"
    ".popsection");

static void run_coroutine(void) { churn(); }

static NOINLINE void hold_and_switch(char* top) {
  void* volatile parcel = make_parcel(1);
  scrub();
  call_on_stack(run_coroutine, top);
  check_parcel(parcel, 1, "held below the coroutine's stack");
}

int main(void) {
  _Alignas(16) char stack[256 * KIB];
  hold_and_switch((char*)opaque(memset(stack, 0, sizeof stack)) + sizeof stack);
  opaque(stack);
}
