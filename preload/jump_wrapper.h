// Wrappers for functions that depend on who called them. They leave the return address and the
// registers in place, and jump.
#pragma once

// Exports `name`, which runs the assembly `first` and then jumps to g1gc_target_NAME. Until that is
// changed it leads to `before`, a function that takes up to three of the arguments and returns
// where to go on to.
#define G1GC_JUMP_WRAPPER(name, first, before)                             \
  extern "C" [[gnu::visibility("hidden")]] void g1gc_detour_##name();      \
  extern "C" {                                                             \
  [[gnu::used]] void (*g1gc_target_##name)() = g1gc_detour_##name;         \
  [[gnu::used]] void* g1gc_before_##name(long one, long two, long three) { \
    return (before)(g1gc_target_##name, one, two, three);                  \
  }                                                                        \
  }                                                                        \
  asm(".pushsection .text\n"                                               \
      ".globl " #name                                                      \
      "\n"                                                                 \
      ".type " #name ", @function\n" #name                                 \
      ":\n"                                                                \
      ".cfi_startproc\n" first                                             \
      "\n"                                                                 \
      "jmp *g1gc_target_" #name                                            \
      "(%rip)\n"                                                           \
      "g1gc_detour_" #name                                                 \
      ":\n"                                                                \
      ".irp saved, rdi, rsi, rdx\n"                                        \
      "push %\\saved\n"                                                    \
      ".cfi_adjust_cfa_offset 8\n"                                         \
      ".endr\n"                                                            \
      "call g1gc_before_" #name                                            \
      "\n"                                                                 \
      ".irp saved, rdx, rsi, rdi\n"                                        \
      "pop %\\saved\n"                                                     \
      ".cfi_adjust_cfa_offset -8\n"                                        \
      ".endr\n"                                                            \
      "jmp *%rax\n"                                                        \
      ".cfi_endproc\n"                                                     \
      ".size " #name ", . - " #name                                        \
      "\n"                                                                 \
      ".popsection");

namespace g1gc::preload {

using JumpTarget = void (*)();

}  // namespace g1gc::preload
