// glibc scrambles rbp and rsp in a jmp_buf, which may hold their only copies while a coroutine is
// parked. So plain copies go into two words of the saved signal mask that neither the kernel nor
// libc fills. Even the short buffer of pthread_cleanup_push reaches that far.
#include "preload/jump_wrapper.h"
#include "preload/next.h"

namespace g1gc::preload {
namespace {

template <SymbolName kName>
void* bind(JumpTarget& target, long /*buffer*/, long /*saves_mask*/, long /*unused*/) {
  target = reinterpret_cast<JumpTarget>(next<kName>());
  return next<kName>();
}

}  // namespace
}  // namespace g1gc::preload

#define G1GC_WRAP(name) \
  G1GC_JUMP_WRAPPER(name, "mov %rbp, 80(%rdi); mov %rsp, 96(%rdi)", g1gc::preload::bind<#name>)

G1GC_WRAP(setjmp)
G1GC_WRAP(_setjmp)
G1GC_WRAP(__sigsetjmp)
