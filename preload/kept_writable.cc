#include "preload/kept_writable.h"

#include <pthread.h>
#include <semaphore.h>
#include <ucontext.h>

#include <csignal>
#include <cstdio>

#include "heap/mprotect_barrier.h"
#include "preload/next.h"
#include "scanner/kernel_buffers.h"
#include "scanner/lent.h"
#include "scanner/signal_masks.h"
#include "scanner/stop_signal.h"
#include "scanner/thread_record.h"

// makecontext takes any number of arguments, so it is reached by a jump that leaves them in place.
asm(R"(
  .pushsection .text
  .globl makecontext
  .type makecontext, @function
makecontext:
  .cfi_startproc
  .irp name, rdi, rsi, rdx, rcx, r8, r9, rax
  push %\name
  .cfi_adjust_cfa_offset 8
  .endr
  call g1gc_prepare_context
  mov %rax, %r11
  .irp name, rax, r9, r8, rcx, rdx, rsi, rdi
  pop %\name
  .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
  .cfi_endproc
  .size makecontext, . - makecontext
  .popsection
)");

namespace g1gc::preload {
namespace {

// The kernel writes the first two kinds, and cannot wait on a shared one in a read-only page.
bool involves_kernel(const pthread_mutexattr_t& attributes) {
  int protocol = 0;
  int robustness = 0;
  int sharing = 0;
  pthread_mutexattr_getprotocol(&attributes, &protocol);
  pthread_mutexattr_getrobust(&attributes, &robustness);
  pthread_mutexattr_getpshared(&attributes, &sharing);
  return protocol == PTHREAD_PRIO_INHERIT || robustness == PTHREAD_MUTEX_ROBUST ||
         sharing == PTHREAD_PROCESS_SHARED;
}

}  // namespace

void note_signal_stack(const stack_t& stack) {
  scanner::lend_for_thread(scanner::ThreadLoan::kSignalStack, stack.ss_sp);
  if ((stack.ss_flags & SS_DISABLE) != 0) return;
  keep_writable(stack.ss_sp);
  scanner::note_alternate_stack(stack.ss_size);
}

void note_allocation(const void* block, size_t size, const void* caller) {
  if (!heap::uses_mprotect() || !is_in_libc(caller)) return;
  // libc's own threads block every signal. Getting a record opens SIGSEGV.
  scanner::ThreadRecord::current();
  if (size >= heap::kSmallestLibcBufferBytes) keep_writable(block);
}

// Returns the next makecontext.
[[gnu::used]] void* prepare_context(ucontext_t* context) asm("g1gc_prepare_context");

void* prepare_context(ucontext_t* context) {
  keep_writable(context, context->uc_stack.ss_sp);  // Switching has the kernel save the mask there.
  mask_on_return(*context) &= ~scanner::reserved_signals();
  return next<"makecontext">();
}

// The same goes for a context that is only ever saved into.
G1GC_WRAPPER int swapcontext(ucontext_t* saved, const ucontext_t* resumed) noexcept {
  keep_writable(saved);
  return G1GC_NEXT(swapcontext)(saved, resumed);
}

G1GC_WRAPPER int sigaltstack(const stack_t* stack, stack_t* previous) noexcept {
  const scanner::KernelCallScope scope({{}, {sys::to_word(previous)}});
  const int result = G1GC_NEXT(sigaltstack)(stack, previous);
  if (result == 0 && stack != nullptr) note_signal_stack(*stack);
  return result;
}

G1GC_WRAPPER int pthread_attr_setstack(pthread_attr_t* attributes, void* stack,
                                       size_t bytes) noexcept {
  keep_writable(stack);
  return G1GC_NEXT(pthread_attr_setstack)(attributes, stack, bytes);
}

// An unbuffered stream reads into a byte of the FILE itself.
G1GC_WRAPPER int setvbuf(FILE* stream, char* buffer, int mode, size_t bytes) noexcept {
  keep_writable(stream, buffer);
  return G1GC_NEXT(setvbuf)(stream, buffer, mode, bytes);
}

G1GC_WRAPPER void setbuffer(FILE* stream, char* buffer, size_t bytes) noexcept {
  keep_writable(stream, buffer);
  G1GC_NEXT(setbuffer)(stream, buffer, bytes);
}

G1GC_WRAPPER void setbuf(FILE* stream, char* buffer) noexcept {
  keep_writable(stream, buffer);
  G1GC_NEXT(setbuf)(stream, buffer);
}

G1GC_WRAPPER int pthread_mutex_init(pthread_mutex_t* mutex,
                                    const pthread_mutexattr_t* attributes) noexcept {
  if (attributes != nullptr && heap::uses_mprotect() && involves_kernel(*attributes))
    keep_writable(mutex);
  return G1GC_NEXT(pthread_mutex_init)(mutex, attributes);
}

G1GC_WRAPPER int pthread_cond_init(pthread_cond_t* condition,
                                   const pthread_condattr_t* attributes) noexcept {
  int sharing = PTHREAD_PROCESS_PRIVATE;
  if (attributes != nullptr) pthread_condattr_getpshared(attributes, &sharing);
  if (sharing == PTHREAD_PROCESS_SHARED) keep_writable(condition);
  return G1GC_NEXT(pthread_cond_init)(condition, attributes);
}

G1GC_WRAPPER int sem_init(sem_t* semaphore, int shared, unsigned value) noexcept {
  if (shared != 0) keep_writable(semaphore);
  return G1GC_NEXT(sem_init)(semaphore, shared, value);
}

}  // namespace g1gc::preload
