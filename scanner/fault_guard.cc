#include "scanner/fault_guard.h"

#include <array>
#include <atomic>

#include "base/compiler.h"
#include "base/service_thread.h"
#include "base/signals.h"
#include "heap/mprotect_barrier.h"
#include "scanner/blocking.h"
#include "scanner/signal_actions.h"

// Calls body(argument) and returns true, having noted in *escape the stack pointer with which a
// jump to g1gc_abandon_guarded makes it return false.
asm(R"(
  .pushsection .text
  .globl g1gc_call_guarded, g1gc_abandon_guarded
  .hidden g1gc_call_guarded, g1gc_abandon_guarded
  .type g1gc_call_guarded, @function
g1gc_call_guarded:
  .cfi_startproc
  .irp name, rbx, rbp, r12, r13, r14, r15, rax
  push %\name
  .cfi_adjust_cfa_offset 8
  .endr
  mov %rsp, (%rdx)
  call *%rsi
  mov $1, %eax
  jmp 1f
g1gc_abandon_guarded:
  xor %eax, %eax
1:
  .irp name, rcx, r15, r14, r13, r12, rbp, rbx
  pop %\name
  .cfi_adjust_cfa_offset -8
  .endr
  ret
  .cfi_endproc
  .size g1gc_call_guarded, . - g1gc_call_guarded
  .popsection
)");

namespace g1gc::scanner {

[[gnu::visibility("hidden")]] bool call_guarded(const void* argument, void (*body)(const void*),
                                                greg_t* escape) asm("g1gc_call_guarded");
[[gnu::visibility("hidden")]] void abandon_guarded() asm("g1gc_abandon_guarded");

namespace {

G1GC_THREAD_LOCAL greg_t escape_stack_pointer = 0;  // Zero outside guarded reads.

// A signal that was sent to the process can land on a service thread. It is sent again once that
// thread has blocked it, so that it reaches the program or stays pending for it. Guarded reads need
// it open, so one that lands in them is kept until they end.
struct Stray {
  int signal = 0;
  int code = 0;
  pid_t sender = 0;
  uid_t user = 0;
  sigval value{};
};
G1GC_THREAD_LOCAL std::array<Stray, 2> strays{};
G1GC_THREAD_LOCAL SignalMask blocked_for_strays = 0;
constinit std::array<std::atomic<uint32_t>, 2> movements{};

size_t stray_index(int signal) { return signal == SIGSEGV ? 0 : 1; }

void send_strays_on() {
  for (Stray& stray : strays) {
    if (stray.signal == 0) continue;
    blocked_for_strays |= signal_bit(stray.signal);
    change_signal_mask(SIG_BLOCK, blocked_for_strays);
    siginfo_t info{};
    info.si_signo = stray.signal;
    info.si_code = stray.code;
    info.si_pid = stray.sender;
    info.si_uid = stray.user;
    info.si_value = stray.value;
    ++movements[stray_index(stray.signal)];
    // Any thread's id names the process, and with its own a thread may vouch for any sender.
    sys::call(SYS_rt_sigqueueinfo, sys::call(SYS_gettid), stray.signal, &info);
    stray = {};
  }
}

bool is_barrier_fault(const siginfo_t& info, const ucontext_t& interrupted) {
  constexpr greg_t kWasWrite = 2;
  if (info.si_signo != SIGSEGV || info.si_code != SEGV_ACCERR ||
      (interrupted.uc_mcontext.gregs[REG_ERR] & kWasWrite) == 0) {
    return false;
  }
  const Awake awake(interrupted);
  return heap::resolve_write_fault(address_of(info.si_addr));
}

void on_fault(int signal, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const bool was_sent = info->si_code <= 0;
  if (is_barrier_fault(*info, interrupted)) return;
  if (was_sent && ServiceThread::is_current()) {
    ++movements[stray_index(signal)];
    strays[stray_index(signal)] = {signal, info->si_code, info->si_pid, info->si_uid,
                                   info->si_value};
    if (escape_stack_pointer == 0) send_strays_on();
    mask_on_return(interrupted) |= blocked_for_strays;
  } else if (!was_sent && escape_stack_pointer != 0) {
    interrupted.uc_mcontext.gregs[REG_RSP] = escape_stack_pointer;
    interrupted.uc_mcontext.gregs[REG_RIP] = reinterpret_cast<greg_t>(abandon_guarded);
  } else {
    pass_fault_to_program(signal, *info, interrupted);
  }
}

}  // namespace

bool install_fault_handlers() { return claim_fault_signals(on_fault); }

uint32_t stray_movements(SignalMask signals) {
  uint32_t sum = 0;
  for (const int signal : {SIGSEGV, SIGBUS}) {
    if ((signals & signal_bit(signal)) != 0) sum += movements[stray_index(signal)];
  }
  return sum;
}

bool run_guarded(FunctionRef<void()> reads) {
  const greg_t outer = escape_stack_pointer;
  const auto body = [](const void* argument) {
    if (const SignalMask blocked = blocked_for_strays; blocked != 0) [[unlikely]] {
      blocked_for_strays = 0;
      change_signal_mask(SIG_UNBLOCK, blocked);
    }
    (*static_cast<const FunctionRef<void()>*>(argument))();
  };
  const bool finished = call_guarded(&reads, body, &escape_stack_pointer);
  escape_stack_pointer = outer;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (outer == 0 && (strays[0].signal | strays[1].signal) != 0) [[unlikely]] {
    send_strays_on();
  }
  return finished;
}

}  // namespace g1gc::scanner
