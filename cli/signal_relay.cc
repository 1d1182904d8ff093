#include "cli/signal_relay.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

namespace g1gc::cli {
namespace {

// The terminal signals the whole process group, and a hang-up only its leader.
bool reached_child_too(const siginfo_t& info) {
  return info.si_code == SI_KERNEL && info.si_signo != SIGALRM &&
         !(info.si_signo == SIGHUP && getsid(0) == getpid());
}

void pass_on(const siginfo_t& info, pid_t child) {
  if (info.si_signo == SIGCHLD || info.si_pid == child || reached_child_too(info)) return;
  if (info.si_code == SI_QUEUE) {
    sigqueue(child, info.si_signo, info.si_value);
  } else {
    kill(child, info.si_signo);
  }
}

// So that the shell sees the job stop.
void stop_by(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  raise(number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  sigprocmask(SIG_BLOCK, &only, nullptr);
}

}  // namespace

// Were SIGCHLD ignored, the child's status would be lost.
SignalRelay::SignalRelay() : original_child_handler_(signal(SIGCHLD, SIG_DFL)) {
  sigfillset(&all_);
  sigprocmask(SIG_BLOCK, &all_, &original_mask_);
}

SignalRelay::~SignalRelay() {
  const timespec at_once{};
  while (sigtimedwait(&all_, nullptr, &at_once) > 0) {
  }
  restore();
}

void SignalRelay::restore() const {
  signal(SIGCHLD, original_child_handler_);
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
}

int SignalRelay::wait_for(pid_t child, rusage& usage) {
  for (;;) {
    int status = 0;
    const pid_t changed = wait4(-1, &status, WNOHANG | WUNTRACED, &usage);
    if (changed == child && !WIFSTOPPED(status)) return status;
    // Whoever sends SIGSTOP to the child alone will not think of continuing us.
    if (changed == child && WSTOPSIG(status) != SIGSTOP) stop_by(WSTOPSIG(status));
    siginfo_t info;
    if (changed > 0 || sigwaitinfo(&all_, &info) < 0) continue;
    sigaddset(&taken_, info.si_signo);
    pass_on(info, child);
  }
}

bool SignalRelay::interrupted() const {
  sigset_t come;
  sigpending(&come);
  sigorset(&come, &come, &taken_);
  return sigismember(&come, SIGINT) || sigismember(&come, SIGTERM) || sigismember(&come, SIGHUP) ||
         sigismember(&come, SIGQUIT);
}

void SignalRelay::wait_for_orphans(int64_t timeout_ns) const {
  const int64_t deadline_ns = now_ns() + timeout_ns;
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    const timespec left = to_timespec(deadline_ns - now_ns());
    if (ended == 0 && sigtimedwait(&all_, nullptr, &left) != SIGCHLD) return;
  }
}

}  // namespace g1gc::cli
