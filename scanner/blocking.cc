#include "scanner/blocking.h"

#include <unwind.h>

#include <csignal>

#include "base/no_stop.h"
#include "scanner/thread_record.h"

// Pushes the registers that a call preserves, which setjmp would scramble, and calls
// body(argument, their address). Its personality routine learns of any unwinding through it.
asm(R"(
  .pushsection .text
  .globl g1gc_save_registers
  .hidden g1gc_save_registers
  .type g1gc_save_registers, @function
g1gc_save_registers:
  .cfi_startproc
  .cfi_personality 0x1b, g1gc_on_unwind
  .irp name, rbx, rbp, r12, r13, r14, r15, rdi
  push %\name
  .cfi_adjust_cfa_offset 8
  .endr
  mov %rsi, %rax
  mov %rsp, %rsi
  call *%rax
  add $56, %rsp
  .cfi_adjust_cfa_offset -56
  ret
  .cfi_endproc
  .size g1gc_save_registers, . - g1gc_save_registers
  .popsection
)");

namespace g1gc::scanner {

using SavedBody = long (*)(const void* argument, uintptr_t registers);
[[gnu::visibility("hidden")]] long save_registers(const void* argument,
                                                  SavedBody body) asm("g1gc_save_registers");
[[gnu::used, gnu::visibility("hidden")]] _Unwind_Reason_Code on_unwind() asm("g1gc_on_unwind");

namespace {

constexpr size_t kSavedRegisterBytes = 56;
constexpr size_t kRedZoneBytes = 128;

constinit Futex releases{0};
constinit std::atomic<bool> release_awaited{false};

// As the last signal found it. A handler that leaves by longjmp cannot make this wrong.
G1GC_THREAD_LOCAL Range alternate_stack;

G1GC_NOINLINE void await_release(const ThreadRecord& record) {
  const uint32_t seen = releases;
  release_awaited = true;
  if (record.state.load().is_held()) futex_wait(releases, seen);
}

G1GC_ALWAYS_INLINE const StoppedThread* leave(ThreadRecord& record) {
  for (;;) {
    const ThreadState state = record.state;
    if (state.view() == nullptr) return nullptr;
    if (state.is_held()) {
      await_release(record);
    } else if (record.change(state, ThreadState::running())) {
      return state.view();
    }
  }
}

// A thread that was asked to stop sits the pause out first, so that the signal which was sent to it
// cannot land in its call.
G1GC_NOINLINE void answer_request(ThreadRecord& record, const StoppedThread& view) {
  if (record.change(ThreadState::asked(), ThreadState::held(view))) {
    ++arrivals;
    futex_wake(arrivals);
  }
  leave(record);
  if (record.signal_in_flight) sys::call(SYS_getpid);  // Signals are delivered on the way back.
}

G1GC_ALWAYS_INLINE void enter(ThreadRecord& record, const StoppedThread& view) {
  while (!record.change(ThreadState::running(), ThreadState::blocked(view))) {
    answer_request(record, view);
  }
}

template <class Call>
G1GC_ALWAYS_INLINE long run_with_view(uintptr_t stack_pointer, Range registers,
                                      StoppedThread::Frame frame, const Call& call) {
  ThreadRecord* record = ThreadRecord::current();
  if (record == nullptr || NoStop::active()) return call();
  const StoppedThread view{.thread_pointer = address_of(__builtin_thread_pointer()),
                           .stack_pointer = stack_pointer,
                           .registers = registers,
                           .frame = frame,
                           .on_alternate_stack = alternate_stack.contains(stack_pointer)};
  enter(*record, view);
  const long result = call();
  become_running();  // A handler may have moved this context to another thread.
  return result;
}

template <class Call>
G1GC_ALWAYS_INLINE long run_from_here(const Call& call) {
  return save_registers(&call, [](const void* argument, uintptr_t registers) {
    const auto* return_address = pointer_to<uintptr_t>(registers + kSavedRegisterBytes);
    return run_with_view(
        registers, {registers, address_of(return_address)},
        {return_address[0] - 1, address_of(return_address + 1), return_address[-2]},
        *static_cast<const Call*>(argument));
  });
}

// The kernel puts the vector registers above the general ones, and notes their size among them.
Range saved_registers(const ucontext_t& context) {
  const auto* vectors = reinterpret_cast<const char*>(context.uc_mcontext.fpregs);
  const auto* note =
      reinterpret_cast<const _fpx_sw_bytes*>(vectors + sizeof(_fpstate) - sizeof(_fpx_sw_bytes));
  const size_t bytes = note->magic1 == FP_XSTATE_MAGIC1 ? note->xstate_size : sizeof(_fpstate);
  return {address_of(&context.uc_mcontext), address_of(vectors) + bytes};
}

}  // namespace

_Unwind_Reason_Code on_unwind() {
  become_running();
  return _URC_CONTINUE_UNWIND;
}

long run_blocked(FunctionRef<long()> call) { return run_from_here(call); }

long call_blocked(const PlainCall& call) { return run_from_here(call); }

long run_blocked(const ucontext_t& interrupted, FunctionRef<long()> call) {
  const auto body = [&] {
    const auto saved = [&](int name) -> uintptr_t { return interrupted.uc_mcontext.gregs[name]; };
    return run_with_view(saved(REG_RSP) - kRedZoneBytes, saved_registers(interrupted),
                         {saved(REG_RIP), saved(REG_RSP), saved(REG_RBP)}, call);
  };
  return save_registers(&body, [](const void* argument, uintptr_t) {
    return (*static_cast<decltype(&body)>(argument))();
  });
}

G1GC_NOINLINE const StoppedThread* become_running() {
  ThreadRecord* record = ThreadRecord::current_if_any();
  return record == nullptr ? nullptr : leave(*record);
}

Awake::Awake(const ucontext_t& interrupted)
    : interrupted_(interrupted),
      interrupted_stack_pointer_(interrupted.uc_mcontext.gregs[REG_RSP]),
      was_blocked_with_(become_running()) {
  const stack_t& stack = interrupted.uc_stack;
  if (stack.ss_size != 0) alternate_stack = Range::of(stack.ss_sp, stack.ss_size);
}

Awake::~Awake() {
  // A handler can rewrite the context so as not to return into the call.
  const bool returns = interrupted_.uc_mcontext.gregs[REG_RSP] == interrupted_stack_pointer_;
  ThreadRecord* record = ThreadRecord::current_if_any();
  if (was_blocked_with_ != nullptr && returns && record != nullptr) {
    enter(*record, *was_blocked_with_);
  }
}

bool on_alternate_stack() {
  return alternate_stack.contains(address_of(__builtin_frame_address(0)));
}

void wake_released_threads() {
  ++releases;
  if (release_awaited.exchange(false)) futex_wake(releases);
}

void wait_as_stopped(Futex& word, uint32_t value, int64_t timeout_ns) {
  run_blocked([&] {
    futex_wait(word, value, timeout_ns);
    return 0;
  });
}

}  // namespace g1gc::scanner
