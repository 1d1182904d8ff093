// Stands in for the collector's coordinating thread.
#pragma once

#include <atomic>

#include "base/check.h"
#include "base/function_ref.h"
#include "base/service_thread.h"
#include "scanner/world.h"

namespace g1gc::scanner {

// Runs `task` on a service thread, where it must not allocate, while the caller counts as stopped.
inline void on_coordinator(FunctionRef<void()> task) {
  static constinit ServiceThread thread;
  static constinit Futex finished{0};
  finished = 0;
  const auto routine = [](void* argument) {
    (*static_cast<FunctionRef<void()>*>(argument))();
    finished = 1;
    futex_wake(finished);
  };
  G1GC_CHECK(thread.start(routine, &task));
  while (finished == 0) wait_as_stopped(finished, 0);
  thread.join();
}

}  // namespace g1gc::scanner
