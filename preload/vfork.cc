// vfork. Its child runs on the parent thread's stack and TLS while that thread sleeps where no
// signal reaches it. So a child that blocks makes the thread count as stopped, which is sound once
// the parent's registers are kept where a scan finds them.
#include <array>

#include "base/compiler.h"
#include "preload/interception.h"
#include "scanner/blocking.h"
#include "scanner/signal_actions.h"

// The return address waits in a register, since the child overwrites the stack.
asm(R"(
  .pushsection .text
  .globl vfork, __vfork
  .type vfork, @function
  .type __vfork, @function
vfork:
__vfork:
  .cfi_startproc
  movq g1gc_vfork_registers@gottpoff(%rip), %rax
  .irp name, rbx, rbp, r12, r13, r14, r15
  mov %\name, %fs:(%rax)
  add $8, %rax
  .endr
  pop %rsi
  .cfi_adjust_cfa_offset -8
  .cfi_register rip, rsi
  mov $58, %eax
  syscall
  push %rsi
  .cfi_adjust_cfa_offset 8
  .cfi_offset rip, -8
  mov %rax, %rdi
  jmp g1gc_finish_vfork
  .cfi_endproc
  .size vfork, . - vfork
  .popsection
)");

namespace g1gc::preload {

[[gnu::used]] G1GC_THREAD_LOCAL std::array<long, 6> parent_registers asm("g1gc_vfork_registers"){};

[[gnu::used]] long finish_vfork(long result) asm("g1gc_finish_vfork");

long finish_vfork(long result) {
  scanner::in_vfork_child = result == 0;
  if (result != 0) {
    scanner::become_running();  // The child may have been killed in a blocking call.
    parent_registers = {};
  }
  return set_errno_from(result);
}

}  // namespace g1gc::preload
