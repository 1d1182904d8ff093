// The process's threads as /proc shows them, for the coordinating thread.
#pragma once

#include <sys/types.h>

#include <cstddef>

#include "base/function_ref.h"
#include "base/signals.h"

namespace g1gc::scanner {

// Far cheaper than listing them, and exact where a listing can skip a thread. Zero without /proc.
size_t count_tasks();

[[nodiscard]] bool for_each_task(FunctionRef<void(pid_t)> visit);

// The thread's name in /proc, which may belong to an outer pid namespace.
pid_t listed_id(pid_t id);

struct TaskStatus {
  bool runnable = false;
  bool has_descriptors = false;  // One that has exited lists none.
  SignalMask pending = 0;
  SignalMask pending_for_process = ~SignalMask{0};  // All, if the status cannot be read.
  SignalMask blocked = 0;
};

// The defaults if the thread is gone.
TaskStatus read_task_status(pid_t id);

// Whether it is listed, yet will never run the program's code: an io_uring worker, or a thread that
// has exited, as the main one may long before the others.
bool is_inert_task(pid_t id);

}  // namespace g1gc::scanner
