// Stopping a thread without a signal.
//
// Before a call that may block, a thread saves its registers and says so. A pause then has no need
// to disturb it, so the call is neither interrupted nor shortened. Nothing is lost, because the
// thread runs none of the program's code until it has made sure that no pause is under way: on
// return, before a signal handler, and when cancellation unwinds the call.
#pragma once

#include <ucontext.h>

#include <tuple>

#include "base/function_ref.h"
#include "base/futex.h"
#include "scanner/kernel_buffers.h"
#include "scanner/world.h"

namespace g1gc::scanner {

// Runs `call`, which must not allocate or move pointers, and counts as stopped meanwhile, except
// inside a NoStop. What it uses has to be in the caller's frame. Leaves errno to `call`.
long run_blocked(FunctionRef<long()> call);

// Any function that takes no more than six integers or pointers.
struct PlainCall {
  using Function = long (*)(long, long, long, long, long, long);

  long operator()() const { return std::apply(function, arguments); }

  Function function;
  Arguments arguments;
};

// The same in the fewest frames. Each costs a mispredicted return after a system call.
long call_blocked(const PlainCall& call);

// The same for a signal handler, on behalf of the code that it interrupted.
long run_blocked(const ucontext_t& interrupted, FunctionRef<long()> call);

// Waits out any pause that holds this thread. Returns what it was blocked with, or null.
const StoppedThread* become_running();

// Around a signal handler's work: the thread is running, and afterwards blocked again if it was.
class Awake {
 public:
  explicit Awake(const ucontext_t& interrupted);
  ~Awake();
  Awake(const Awake&) = delete;
  Awake& operator=(const Awake&) = delete;

 private:
  const ucontext_t& interrupted_;
  greg_t interrupted_stack_pointer_;
  const StoppedThread* was_blocked_with_;
};

// Whether the calling handler runs on its thread's alternate stack.
bool on_alternate_stack();

// Advances whenever a thread that was asked to stop has done so.
inline constinit Futex arrivals{0};

// For the coordinator, once it has let go of the threads that it held.
void wake_released_threads();

}  // namespace g1gc::scanner
