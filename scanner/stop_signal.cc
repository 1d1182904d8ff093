#include "scanner/stop_signal.h"

#include <atomic>

#include "base/no_stop.h"
#include "base/signals.h"
#include "scanner/blocking.h"
#include "scanner/interrupted_call.h"
#include "scanner/signal_masks.h"
#include "scanner/thread_record.h"

namespace g1gc::scanner {
namespace {

constexpr int kOurMark = 0x67316763;  // In si_errno.

constinit std::atomic<SignalAction::Handler> displaced_handler{nullptr};

void stop_here() {
  run_blocked([] { return 0L; });
}

void on_stop_signal(int signal, siginfo_t* info, void* context) {
  if (info->si_code != SI_QUEUE || info->si_errno != kOurMark) {
    if (const SignalAction::Handler handler = displaced_handler) handler(signal, info, context);
    return;
  }
  auto& interrupted = *static_cast<ucontext_t*>(context);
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
  if (found.handler == on_stop_signal) return StopHandler::kInPlace;
  remember(found);
  // Faults stay open, for glibc's handler may write to a thread descriptor in the heap.
  const SignalAction ours =
      SignalAction::of(on_stop_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK, ~signal_bit(SIGSEGV));
  if (!exchange_signal_action(kStopSignal, &ours, &found)) return StopHandler::kUnavailable;
  remember(found);
  return StopHandler::kJustInstalled;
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
