#include "scanner/stop_signal.h"

#include <sys/auxv.h>

#include <atomic>

#include "base/no_stop.h"
#include "base/signals.h"
#include "scanner/blocking.h"
#include "scanner/interrupted_call.h"
#include "scanner/signal_actions.h"
#include "scanner/signal_masks.h"
#include "scanner/thread_record.h"

namespace g1gc::scanner {
namespace {

constexpr int kOurMark = 0x67316763;  // In si_errno.

constinit std::atomic<SignalAction::Handler> displaced_handler{nullptr};
constinit std::atomic<uint64_t> stack_flag{SA_ONSTACK};

// The kernel's frame and our own. Kernels that do not tell have no larger frame than AVX-512's.
size_t handler_stack_bytes() {
  const int error = errno;
  const size_t frame_bytes = std::max(getauxval(AT_MINSIGSTKSZ), 4 * kKiB);
  errno = error;
  return frame_bytes + 2 * kKiB;
}

void stop_here() {
  run_blocked([] { return 0L; });
}

void on_stop_signal(int signal, siginfo_t* info, void* context) {
  if (info->si_code != SI_QUEUE || info->si_errno != kOurMark) {
    if (const SignalAction::Handler handler = displaced_handler) handler(signal, info, context);
    return;
  }
  auto& interrupted = *static_cast<ucontext_t*>(context);
  // The address of the thread's last fault, however long ago, would pass for a register.
  interrupted.uc_mcontext.gregs[REG_CR2] = 0;
  if (ThreadRecord* record = ThreadRecord::current()) record->signal_in_flight = false;
  const Awake awake(interrupted);
  admit_barrier_faults(interrupted);
  if (NoStop::active()) {
    NoStop::defer(stop_here);
  } else {
    run_blocked(interrupted, [] { return 0L; });
  }
  finish_interrupted_call(interrupted);
}

void remember(const SignalAction& action) {
  if (action.has_handler() && action.handler != on_stop_signal) displaced_handler = action.handler;
}

}  // namespace

StopHandler install_stop_handler() {
  SignalAction found;
  if (!exchange_signal_action(kStopSignal, nullptr, &found)) return StopHandler::kUnavailable;
  if (found.handler == on_stop_signal && (found.flags & SA_ONSTACK) == stack_flag) {
    return StopHandler::kInPlace;
  }
  remember(found);
  // Faults stay open, for glibc's handler may write to a thread descriptor in the heap.
  const SignalAction ours =
      SignalAction::of(on_stop_signal, SA_SIGINFO | SA_RESTART | stack_flag, ~signal_bit(SIGSEGV));
  if (!exchange_signal_action(kStopSignal, &ours, &found)) return StopHandler::kUnavailable;
  remember(found);
  return StopHandler::kJustInstalled;
}

void note_alternate_stack(size_t bytes) {
  if (bytes < handler_stack_bytes() && stack_flag.exchange(0) != 0) renew_fault_claims();
}

uint64_t alternate_stack_flag() { return stack_flag; }

void shield_small_alternate_stack(const ucontext_t& context) {
  constexpr size_t kProgramHandlerBytes = 8 * kKiB;
  const Range stack = Range::of(context.uc_stack.ss_sp, context.uc_stack.ss_size);
  if (stack.contains(address_of(&context)) &&
      address_of(&context) - stack.begin < kProgramHandlerBytes + handler_stack_bytes()) {
    change_signal_mask(SIG_BLOCK, signal_bit(kStopSignal));
  }
}

bool exchange_displaced_action(const SignalAction* action, SignalAction& previous) {
  SignalAction found;
  exchange_signal_action(kStopSignal, nullptr, &found);
  if (found.handler != on_stop_signal) return false;
  const SignalAction::Handler handler = displaced_handler;
  previous = handler == nullptr ? SignalAction{} : SignalAction::of(handler, found.flags, 0);
  if (action != nullptr) displaced_handler = action->has_handler() ? action->handler : nullptr;
  return true;
}

// glibc would take a tgkill for its own.
long send_stop_signal(pid_t process, pid_t thread) {
  siginfo_t info{};
  info.si_signo = kStopSignal;
  info.si_code = SI_QUEUE;
  info.si_errno = kOurMark;
  return sys::call(SYS_rt_tgsigqueueinfo, process, thread, kStopSignal, &info);
}

}  // namespace g1gc::scanner
