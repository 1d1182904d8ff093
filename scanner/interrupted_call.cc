#include "scanner/interrupted_call.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <tuple>

#include "base/no_stop.h"
#include "base/signals.h"
#include "scanner/blocking.h"
#include "scanner/kernel_buffers.h"
#include "scanner/stop_signal.h"

namespace g1gc::scanner {
namespace {

constexpr greg_t kInstructionBytes = 2;  // Of `syscall`, which leaves the address after it in rcx.

// Calls that can be made again when they were interrupted before doing anything.
constexpr std::array kRepeatable{
    SYS_read,    SYS_readv,    SYS_write,         SYS_writev,          SYS_recvfrom,
    SYS_recvmsg, SYS_recvmmsg, SYS_sendto,        SYS_sendmsg,         SYS_sendmmsg,
    SYS_accept,  SYS_accept4,  SYS_futex,         SYS_wait4,           SYS_waitid,
    SYS_select,  SYS_pselect6, SYS_ppoll,         SYS_epoll_wait,      SYS_epoll_pwait,
    SYS_pause,   SYS_msgrcv,   SYS_msgsnd,        SYS_semtimedop,      SYS_semop,
    SYS_connect, SYS_openat,   SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_clock_nanosleep,
    SYS_flock,   SYS_fcntl,    SYS_io_getevents,  SYS_io_uring_enter,  SYS_epoll_pwait2};

// For these the kernel remembers the deadline until the handler returns.
constexpr std::array kResumable{SYS_nanosleep, SYS_clock_nanosleep, SYS_poll, SYS_futex};

bool is_among(std::span<const int> numbers, long number) {
  return std::find(numbers.begin(), numbers.end(), number) != numbers.end();
}

struct CallNumber {
  long value;
  bool certain;  // It is loaded by the very instruction before the call.
};

// The result has overwritten the number, so read it from the code.
std::optional<CallNumber> decode_number(uintptr_t instruction) {
  constexpr uint8_t kMoveToEax = 0xb8;
  constexpr uint8_t kOtherRegister = 0x41;
  constexpr size_t kMoveBytes = 5;
  constexpr size_t kReachBytes = 48;
  const auto* code = pointer_to<const uint8_t>(instruction);
  const size_t readable = std::min(kReachBytes, instruction % kPageBytes);
  const bool clears_eax = readable > 2 && code[-2] == 0x31 && code[-1] == 0xc0;
  if (clears_eax && code[-3] != 0x45) return CallNumber{SYS_read, true};
  for (size_t back = kMoveBytes; back < readable; ++back) {
    const uint8_t* move = code - back;
    uint32_t number = 0;
    std::memcpy(&number, move + 1, sizeof number);
    if (move[0] == kMoveToEax && move[-1] != kOtherRegister && number < sys::kCallNumbers) {
      return CallNumber{number, back == kMoveBytes};
    }
  }
  return std::nullopt;
}

// Whether a signal of the program came during the pause that would have ended the call.
bool program_interrupts(ucontext_t& context, bool restartable) {
  SignalMask pending = 0;
  sys::call(SYS_rt_sigpending, &pending, sizeof pending);
  pending &= ~mask_on_return(context) & ~signal_bit(kStopSignal);
  for (; pending != 0; pending &= pending - 1) {
    SignalAction action;
    exchange_signal_action(__builtin_ctzl(pending) + 1, nullptr, &action);
    if (action.has_handler() && !(restartable && (action.flags & SA_RESTART) != 0)) return true;
  }
  return false;
}

long make_call(ucontext_t& context, long number) {
  const greg_t* saved = context.uc_mcontext.gregs;
  // A thread that cannot count as stopped would otherwise gain a frame with every signal.
  const SignalMask mask =
      mask_on_return(context) | (NoStop::active() ? signal_bit(kStopSignal) : 0);
  const Arguments arguments{saved[REG_RDI], saved[REG_RSI], saved[REG_RDX],
                            saved[REG_R10], saved[REG_R8],  saved[REG_R9]};
  const bool is_wait = number == SYS_futex;  // Its word may lie in a block of any size.
  const KernelCallScope scope({is_wait ? Output{} : Output{Output::Shape::kLinked, 1}, arguments});
  return run_blocked(context, [&] {
    const SignalMask in_handler = change_signal_mask(SIG_SETMASK, mask);
    const long result =
        std::apply([&](auto... words) { return sys::call_unchecked(number, words...); }, arguments);
    change_signal_mask(SIG_SETMASK, in_handler);
    return result;
  });
}

// The kernel has wound the thread back to make the call again.
void finish_rewound(ucontext_t& context) {
  greg_t* saved = context.uc_mcontext.gregs;
  if (!is_among(kRepeatable, saved[REG_RAX])) return;
  if (program_interrupts(context, true)) {
    saved[REG_RAX] = -EINTR;
  } else if (NoStop::active() || on_alternate_stack()) {
    return;  // The program's handlers would have to share that small stack.
  } else {
    saved[REG_RAX] = make_call(context, saved[REG_RAX]);
  }
  saved[REG_RIP] += kInstructionBytes;
}

void finish_failed(ucontext_t& context) {
  greg_t* saved = context.uc_mcontext.gregs;
  const std::optional<CallNumber> number = decode_number(saved[REG_RIP] - kInstructionBytes);
  if (!number || program_interrupts(context, false)) return;
  const bool has_deadline =
      number->value == SYS_clock_nanosleep && (saved[REG_RSI] & TIMER_ABSTIME) != 0;
  if (is_among(kResumable, number->value) && !has_deadline) {
    if (!sys::refused(SYS_restart_syscall))
      saved[REG_RAX] = make_call(context, SYS_restart_syscall);
  } else if (number->certain && is_among(kRepeatable, number->value)) {
    saved[REG_RAX] = make_call(context, number->value);
  }
}

}  // namespace

void finish_interrupted_call(ucontext_t& context) {
  const greg_t* saved = context.uc_mcontext.gregs;
  const auto is_system_call = [](greg_t address) {
    const auto* code = pointer_to<const uint8_t>(address);
    return code[0] == 0x0f && code[1] == 0x05;
  };
  if (saved[REG_RCX] == saved[REG_RIP] + kInstructionBytes) {
    if (is_system_call(saved[REG_RIP])) finish_rewound(context);
  } else if (saved[REG_RCX] == saved[REG_RIP] && saved[REG_RAX] == -EINTR) {
    if (is_system_call(saved[REG_RIP] - kInstructionBytes)) finish_failed(context);
  }
}

}  // namespace g1gc::scanner
