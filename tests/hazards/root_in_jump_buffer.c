// A block stays alive while its only pointer is the rbp that setjmp has saved, and scrambled.
#include "hazard.h"

#include <setjmp.h>

static jmp_buf parked;

// Like a switch between coroutines: parks with a parcel in rbp, and returns it once resumed.
void* park_with_parcel(jmp_buf buffer, void* (*make)(unsigned), void (*meanwhile)(void));
__asm__(
    ".pushsection .text\n"
    "park_with_parcel:\n"
    "  push %rbp; push %rdi; push %rdx\n"
    "  mov $1, %edi; call *%rsi; mov %rax, %rbp\n"
    "  mov 8(%rsp), %rdi; call _setjmp@PLT\n"
    "  test %eax, %eax; jnz 1f\n"
    "  xor %ebp, %ebp; call *(%rsp)\n"
    "1: mov %rbp, %rax\n"
    "  add $16, %rsp; pop %rbp; ret\n"
    ".popsection");

static void churn_and_resume(void) {
  churn();
  longjmp(parked, 1);
}

int main(void) {
  check_parcel(park_with_parcel(parked, make_parcel, churn_and_resume), 1, "held in a jmp_buf");
}
