// The thread that runs every pause and all background work, and how other threads talk to it. One
// thread doing both means that a marker and a pause never run at once.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/function_ref.h"
#include "base/futex.h"
#include "base/lock.h"
#include "base/service_thread.h"
#include "collectors/collector.h"

namespace g1gc::collectors {

using Requests = uint32_t;

namespace request {
inline constexpr Requests kPressure = 0x01;
inline constexpr Requests kTimer = 0x02;
inline constexpr Requests kStress = 0x04;
inline constexpr Requests kCollect = 0x08;
inline constexpr Requests kCollectAtLimit = 0x10;
inline constexpr Requests kFlag = 0x20;
inline constexpr Requests kUnshare = 0x40;

// The caller relies on these having run. It can go on without the others.
inline constexpr Requests kBinding = kCollect | kCollectAtLimit | kFlag | kUnshare;
}  // namespace request

class Coordinator {
 public:
  // Starts the thread if need be, and waits until it has dealt with `requests`.
  // False if there is no thread and none can be made.
  bool ask(Requests requests);

  // False if there is no thread and none can be made now.
  bool start();

  // Between these the thread is idle. With `kills_snapshot` it also has no snapshot.
  void hold(bool kills_snapshot);
  void release(bool killed_snapshot);

  void forbid_snapshots();
  void allow_snapshots() { --snapshot_bans_; }

  // While it is held.
  void retire();
  void run_on_each_thread(FunctionRef<void()> task);
  void reset_in_child();

  // In the child of a fork that did not hold it.
  void abandon() { exists_ = false; }

  void set_poll(void (*poll)(), int64_t interval_ns);
  void stop_for_good();

  // Guards the start and the end of the thread.
  Lock& lock() { return lock_; }

 private:
  using Task = FunctionRef<void()>;

  static void run(void* self);
  void run();
  void serve_requests();
  void serve(Requests requests);
  void stand_by();
  int64_t poll_if_due();
  void run_while_held(Task task);
  uint32_t wake();

  Collector collector_;
  ServiceThread thread_;
  Lock lock_{LockRank::kControl};
  std::atomic<bool> exists_{false};
  bool is_retiring_ = false;
  std::atomic<bool> is_stopped_{false};

  Futex calls_{0};  // Counts the reasons to wake up.
  std::atomic<Requests> requests_{0};
  Futex asked_{0};  // A ticket: requests made before it was drawn are done once `served_` has it.
  Futex served_{0};

  // A holder raises `holds_`, calls, and waits until the thread has seen that call and stands by.
  Futex seen_standing_by_{0};
  std::atomic<uint32_t> holds_{0};
  std::atomic<uint32_t> snapshot_bans_{0};
  std::atomic<const Task*> task_{nullptr};
  Futex tasks_done_{0};

  std::atomic<void (*)()> poll_{nullptr};
  int64_t poll_interval_ns_ = 0;
  int64_t next_poll_ns_ = 0;

  static inline G1GC_THREAD_LOCAL uint32_t own_holds_ = 0;
};

}  // namespace g1gc::collectors
