// A copy of the stopped process, which marks while the program runs on.
//
// Its marks count only if it says that it has finished, so a copy that dies costs a cycle and never
// a block. cycle.h says why finished marks are enough.
#pragma once

#include <sys/types.h>

#include <atomic>

#include "base/function_ref.h"

namespace g1gc::collectors {

// Only the coordinator uses it.
class Snapshot {
 public:
  enum class Status : uint8_t { kRunning, kSucceeded, kFailed };

  // In a pause. The copy runs `mark` and ends. Its results must go to shared memory.
  [[nodiscard]] bool take(FunctionRef<void()> mark);

  // Reaps the copy once it has ended.
  Status poll();

  void kill();
  bool exists() const { return process_ != 0; }

  // In the child of the program's own fork.
  void forget();

  // The program is waiting, so the copy may use every CPU.
  void hurry() { shared_->is_hurried = true; }
  bool is_hurried() const { return shared_->is_hurried; }

 private:
  struct Shared {
    std::atomic<bool> is_hurried;
    std::atomic<bool> has_finished;
  };

  [[noreturn]] void run_copy(long parent, FunctionRef<void()> mark);

  Shared* shared_ = nullptr;
  pid_t process_ = 0;
};

}  // namespace g1gc::collectors
