#include "base/service_thread.h"

#include <cpuid.h>
#include <elf.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <cstring>
#include <span>

#include "base/compiler.h"
#include "base/own_memory.h"
#include "base/own_module.h"
#include "base/signal_block.h"

namespace g1gc {

// Named so that assembly can ask the linker for its offset in this module's TLS.
[[gnu::used]] G1GC_THREAD_LOCAL bool on_service_thread asm("g1gc_on_service_thread") = false;

namespace {

constexpr size_t kStackBytes = 256 * kKiB;
constexpr size_t kControlBlockBytes = kPageBytes;  // Stands in for libc's thread descriptor.
constexpr size_t kControlHeaderBytes = 0x38;       // Up to the stack and pointer guards.

constinit std::atomic<ServiceThread*> all_threads{nullptr};
constinit std::atomic<uint32_t> tables_made{0};
G1GC_THREAD_LOCAL uint32_t current_table = 0;

uintptr_t thread_pointer() { return address_of(__builtin_thread_pointer()); }

// How far below the thread pointer this module's TLS begins.
size_t own_tls_depth() {
  size_t offset = 0;
  // In a data section, because in an executable's code the linker gives it another meaning.
  asm(".pushsection .rodata\n"
      "1: .long g1gc_on_service_thread@dtpoff\n"
      ".popsection\n"
      "movl 1b(%%rip), %k0"
      : "=r"(offset));
  return thread_pointer() - (address_of(&on_service_thread) - offset);
}

size_t tls_bytes() {
  const size_t libc_depth = thread_pointer() - address_of(&errno) + kPageBytes;
  return align_up(std::max(own_tls_depth(), libc_depth), kPageBytes);
}

void initialize_tls(char* new_thread_pointer) {
  const uintptr_t module = address_of(&__ehdr_start);
  const std::span segments(pointer_to<Elf64_Phdr>(module + __ehdr_start.e_phoff),
                           __ehdr_start.e_phnum);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_TLS) continue;
    char* block = new_thread_pointer - own_tls_depth();
    std::memset(block, 0, segment.p_memsz);
    std::memcpy(block, pointer_to(module + segment.p_vaddr), segment.p_filesz);
  }
  std::memcpy(new_thread_pointer, pointer_to(thread_pointer()), kControlHeaderBytes);
  auto* header = reinterpret_cast<void**>(new_thread_pointer);
  header[0] = header[2] = new_thread_pointer;
  header[1] = nullptr;  // No dynamic TLS.
}

// Runs entry(argument) on a new thread. libc's clone is among the functions that we wrap.
long clone_thread(long flags, char* stack_top, Futex* id, int (*entry)(void*), void* argument,
                  char* tls) {
  if (sys::refused(SYS_clone)) return -EPERM;
  auto* stack = reinterpret_cast<void**>(stack_top) - 2;
  stack[0] = reinterpret_cast<void*>(entry);
  stack[1] = argument;
  long result = SYS_clone;
  register void* child_id asm("r10") = id;
  register void* child_tls asm("r8") = tls;
  asm volatile(
      "syscall\n"
      "test %%rax, %%rax\n"
      "jnz 1f\n"
      "xor %%ebp, %%ebp\n"
      "pop %%rax\n"
      "pop %%rdi\n"
      "call *%%rax\n"
      "mov %%eax, %%edi\n"
      "mov %[exit], %%eax\n"
      "syscall\n"
      "1:"
      : "+a"(result)
      : "D"(flags), "S"(stack), "d"(id), "r"(child_id), "r"(child_tls), [exit] "i"(SYS_exit)
      : "rcx", "r11", "memory");
  return result;
}

// Protection keys would hide pages from the scan.
void allow_all_protection_keys() {
  std::array<unsigned, 4> registers{};
  auto& [eax, ebx, ecx, edx] = registers;
  if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_OSPKE) != 0) {
    asm volatile("wrpkru" : : "a"(0), "c"(0), "d"(0) : "memory");
  }
}

// Containers refuse pidfd_getfd; a terminal, pipe or file can then still be opened again.
long borrow_descriptor(int number) {
  const long process = sys::call(SYS_pidfd_open, sys::call(SYS_getpid), 0);
  const long copy = sys::call(SYS_pidfd_getfd, process, number, 0);
  sys::call(SYS_close, process);
  if (copy >= 0 || copy == -EBADF) return copy;
  std::array<char, 32> path{"/proc/self/fd/"};
  std::to_chars(path.data() + std::strlen(path.data()), &path.back(), number);
  return sys::call(SYS_openat, AT_FDCWD, path.data(), O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK);
}

}  // namespace

bool ServiceThread::start(void (*routine)(void*), void* argument) {
  if (memory_ == nullptr) {
    memory_ = static_cast<char*>(own_memory::map(kStackBytes + tls_bytes() + kControlBlockBytes));
    if (memory_ == nullptr) return false;
    next_ = all_threads.load();
    while (!all_threads.compare_exchange_weak(next_, this)) {
    }
  }
  routine_ = routine;
  argument_ = argument;
  shares_descriptors_ = is_current();
  descriptor_table_ = shares_descriptors_ ? current_table : ++tables_made;
  char* tls = memory_ + kStackBytes + tls_bytes();
  initialize_tls(tls);

  // The new thread opens the fault signals itself, since this one may be keeping them blocked.
  const uint64_t blocked = SignalBlock::kAllButFaults;
  uint64_t previous = 0;
  if (sys::call(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &previous, sizeof blocked) != 0) {
    return false;
  }
  startup_ = kStarting;
  const long id = clone_thread(kCloneFlags, memory_ + kStackBytes, &id_, enter, this, tls);
  sys::call(SYS_rt_sigprocmask, SIG_SETMASK, &previous, nullptr, sizeof previous);
  if (id < 0) return false;
  last_id_ = static_cast<pid_t>(id);
  while (startup_ == kStarting) futex_wait(startup_, kStarting);
  if (startup_ == kFailed) join();
  return startup_ == kRunning;
}

int ServiceThread::enter(void* self) {
  auto& thread = *static_cast<ServiceThread*>(self);
  on_service_thread = true;
  SignalBlock::end(SignalBlock::kAllButFaults);
  current_table = thread.descriptor_table_;
  allow_all_protection_keys();
  sys::call(SYS_prctl, PR_SET_NAME, "g1gc");
  const bool ready =
      thread.shares_descriptors_ || sys::call(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0;
  thread.startup_ = ready ? kRunning : kFailed;
  futex_wake(thread.startup_);
  if (ready) thread.routine_(thread.argument_);
  return 0;
}

void ServiceThread::join() {
  if (last_id_ == 0) return;
  // The kernel's wake-up on exit is a shared one.
  while (const uint32_t id = id_.load()) sys::call(SYS_futex, &id_, FUTEX_WAIT, id, nullptr);
  const long process = sys::call(SYS_getpid);
  while (sys::call(SYS_tgkill, process, last_id_, 0) == 0) sys::call(SYS_sched_yield);
  last_id_ = 0;
}

bool ServiceThread::is_current() { return on_service_thread; }

uint32_t ServiceThread::descriptor_table() { return current_table; }

bool ServiceThread::owns(pid_t thread_id) {
  for (const ServiceThread* thread = all_threads; thread != nullptr; thread = thread->next_) {
    if (thread->id() == thread_id) return true;
  }
  return false;
}

ProgramDescriptor::ProgramDescriptor(int number)
    : descriptor_(on_service_thread ? static_cast<int>(borrow_descriptor(number)) : number),
      is_copy_(on_service_thread) {}

ProgramDescriptor::~ProgramDescriptor() {
  if (is_copy_ && descriptor_ >= 0) sys::call(SYS_close, descriptor_);
}

}  // namespace g1gc
