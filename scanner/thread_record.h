// What a thread of the program and the coordinator know of each other.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>

#include "base/compiler.h"
#include "base/function_ref.h"
#include "base/range.h"
#include "scanner/kernel_buffers.h"
#include "scanner/world.h"

namespace g1gc::scanner {

//   running --coordinator--> asked --thread--> held --coordinator--> blocked
//   running <---thread---> blocked <--coordinator--> held
//
// A blocked thread has promised to run none of the program's code without becoming running first,
// which a held one cannot. For those two the word is the address of the thread's StoppedThread.
class ThreadState {
 public:
  static constexpr ThreadState running() { return ThreadState(0); }
  static constexpr ThreadState asked() { return ThreadState(kAsked); }
  static ThreadState blocked(const StoppedThread& view) { return ThreadState(address_of(&view)); }
  static ThreadState held(const StoppedThread& view) {
    return ThreadState(address_of(&view) | kHeld);
  }

  bool is_held() const { return (word_ & kHeld) != 0; }

  // Null unless blocked or held.
  const StoppedThread* view() const { return pointer_to<StoppedThread>(word_ & ~(kHeld | kAsked)); }

  bool operator==(const ThreadState&) const = default;

 private:
  static constexpr uintptr_t kHeld = 1;
  static constexpr uintptr_t kAsked = 2;

  explicit constexpr ThreadState(uintptr_t word) : word_(word) {}

  uintptr_t word_;
};

// Records are never unmapped. One outlives its thread until somebody finds that thread gone, so
// nothing has to run when a thread ends.
struct alignas(64) ThreadRecord {
  // The calling thread's. Null on a service thread, and if it has none yet and cannot be given one.
  static ThreadRecord* current() { return own_ != nullptr ? own_ : adopt(); }
  static ThreadRecord* current_if_any() { return own_; }

  static ThreadRecord* find(pid_t id);
  static ThreadRecord* find_or_add(pid_t id);  // Null if memory has run out.
  static void remove_ended();
  static void for_each(FunctionRef<void(ThreadRecord&)> visit);
  static void keep_only_current_after_fork();

  // Gives the record up, if it is still that of the thread which has ended.
  void remove(pid_t ended);

  bool change(ThreadState from, ThreadState to) { return state.compare_exchange_strong(from, to); }

  std::atomic<ThreadState> state{ThreadState::running()};
  std::atomic<pid_t> id{0};                   // Zero in an unused record.
  std::atomic<bool> signal_in_flight{false};  // Set by the coordinator, cleared by the handler.
  KernelCall call;                            // Written by the thread while it is running.

  bool lagged = false;  // The coordinator's note that it gave up waiting for this thread.

 private:
  G1GC_NOINLINE static ThreadRecord* adopt();

  static inline G1GC_THREAD_LOCAL ThreadRecord* own_ = nullptr;
};

}  // namespace g1gc::scanner
