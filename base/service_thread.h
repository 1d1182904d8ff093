// Threads of the library, made by a bare clone so that libc never learns of them. A program thus
// keeps libc's single-threaded fast paths and ends with its own last thread, and a thread can be
// started from any call to malloc, the loader's included.
//
// They block every signal but SIGSEGV and SIGBUS. They have the library's own TLS and an errno, and
// may call only those libc functions that need nothing else, such as memcpy.
#pragma once

#include <sched.h>
#include <sys/types.h>

#include <cstddef>

#include "base/futex.h"

namespace g1gc {

class ServiceThread {
 public:
  // The flags of pthread_create, which seccomp filters expect.
  static constexpr long kCloneFlags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND |
                                      CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS |
                                      CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;

  // A thread that the program starts gets an empty descriptor table, which the program cannot
  // close, fill or inherit. One that a service thread starts shares that table.
  bool start(void (*routine)(void*), void* argument);

  // Waits until the kernel no longer counts the thread as part of the process.
  void join();

  // In the child of a fork, where the thread does not exist.
  void forget() {
    id_ = 0;
    last_id_ = 0;
  }

  pid_t id() const { return static_cast<pid_t>(id_.load()); }

  static bool is_current();

  // Names the calling thread's descriptor table, with a number never used for another. The
  // program's table is 0.
  static uint32_t descriptor_table();

  // Whether a thread that is listed in /proc is one of ours.
  static bool owns(pid_t thread_id);

 private:
  enum : uint32_t { kStarting, kRunning, kFailed };

  static int enter(void* self);

  Futex id_{0};  // Set and cleared by the kernel.
  Futex startup_{kStarting};
  pid_t last_id_ = 0;
  char* memory_ = nullptr;  // Stack and TLS, kept for the next start.
  void (*routine_)(void*) = nullptr;
  void* argument_ = nullptr;
  bool shares_descriptors_ = false;
  uint32_t descriptor_table_ = 0;
  ServiceThread* next_ = nullptr;  // All that were ever started.
};

// One of the program's descriptors, usable on the calling thread whichever table that has.
class ProgramDescriptor {
 public:
  explicit ProgramDescriptor(int number);
  ~ProgramDescriptor();
  ProgramDescriptor(const ProgramDescriptor&) = delete;
  ProgramDescriptor& operator=(const ProgramDescriptor&) = delete;

  // Negative if it is closed or out of reach.
  int get() const { return descriptor_; }

 private:
  int descriptor_;
  bool is_copy_;
};

}  // namespace g1gc
