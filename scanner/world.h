// Stopping the program's threads. One that is blocked in a call stays in it, so the kernel may
// write that call's results during a pause: see kernel_buffers.h.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>

#include "base/futex.h"
#include "base/range.h"

namespace g1gc::scanner {

struct StoppedThread {
  // Where an unwinder can start.
  struct Frame {
    uintptr_t instruction = 0;
    uintptr_t stack = 0;
    uintptr_t base = 0;
  };

  pid_t id = 0;
  uintptr_t thread_pointer = 0;
  // The lowest live address of the stack it was running on, red zone included.
  uintptr_t stack_pointer = 0;
  // Where its registers are saved, vector ones included.
  Range registers;
  Frame frame;
  bool on_alternate_stack = false;
};

// These three are for the collector's coordinating thread.

// False if some thread could not be stopped in time; all are then running again.
[[nodiscard]] bool stop_world();
std::span<const StoppedThread> stopped_threads();
void resume_world();

// For a thread of the program, outside any NoStop: sleeps while `word` equals `value`, and counts
// as stopped meanwhile without being signalled. It may return early, but never during a pause.
void wait_as_stopped(Futex& word, uint32_t value, int64_t timeout_ns = kForever);

// In the child of any fork, before it does anything else. Covers the signal handlers' state too.
// Nothing needs doing before the fork.
void reset_world_after_fork();

}  // namespace g1gc::scanner
