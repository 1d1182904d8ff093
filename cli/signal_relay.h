// Stands in for a child towards whoever sends signals to this process.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <csignal>
#include <cstdint>

namespace g1gc::cli {

// While one exists, signals wait to be passed on.
class SignalRelay {
 public:
  SignalRelay();
  ~SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  // For the child: the mask and handling that this process was started with.
  void restore() const;

  // Returns the child's wait status, once it has ended.
  int wait_for(pid_t child, rusage& usage);

  // Whether a signal that asks a program to end has come.
  bool interrupted() const;

  // Until no child is left, the time is up or the user interrupts.
  void wait_for_orphans(int64_t timeout_ns) const;

 private:
  sigset_t all_{};
  sigset_t taken_{};
  sigset_t original_mask_{};
  sighandler_t original_child_handler_;
};

}  // namespace g1gc::cli
