#include "collectors/coordinator.h"

#include <algorithm>

#include "base/seccomp.h"
#include "collectors/timer.h"
#include "scanner/world.h"

namespace g1gc::collectors {
namespace {

using telemetry::Cause;

constexpr int64_t kSnapshotPollNs = 500 * kNsPerUs;
constexpr int64_t kIdleNs = kNsPerSecond;
constexpr int64_t kRecheckNs = 10 * kNsPerMs;

bool precedes(uint32_t first, uint32_t second) { return static_cast<int32_t>(first - second) < 0; }

}  // namespace

bool Coordinator::start() {
  if (exists_) return true;
  if (is_stopped_) return false;
  vet_system_calls();
  const Locked locked(lock_);
  if (!exists_ && holds_ == 0) {
    seen_standing_by_ = calls_.load();
    is_retiring_ = false;
    exists_ = thread_.start(run, this);
  }
  return exists_;
}

uint32_t Coordinator::wake() {
  const uint32_t call = ++calls_;
  futex_wake(calls_);
  return call;
}

bool Coordinator::ask(Requests requests) {
  if (ServiceThread::is_current()) {
    serve(requests);
    return true;
  }
  // A holder may need a lock of libc's that the caller has, so only what must be waits long for
  // holders.
  const bool is_binding = (requests & request::kBinding) != 0;
  if (NoStop::active() || own_holds_ != 0) return true;
  const int64_t patience_end_ns = now_ns() + kRecheckNs;
  requests_ |= requests;
  const uint32_t ticket = ++asked_;
  if (exists_) wake();
  for (uint32_t served = served_; precedes(served, ticket); served = served_) {
    const bool is_held = holds_ != 0;
    if (is_held && !is_binding && now_ns() >= patience_end_ns) break;
    if (!is_held && !start() && holds_ == 0) return false;
    scanner::wait_as_stopped(served_, served, kRecheckNs);
  }
  return true;
}

void Coordinator::hold(bool kills_snapshot) {
  ++own_holds_;
  if (kills_snapshot) ++snapshot_bans_;
  {
    const Locked locked(lock_);
    ++holds_;
  }
  if (!exists_) return;
  const uint32_t call = wake();
  for (uint32_t seen = seen_standing_by_; exists_ && precedes(seen, call);
       seen = seen_standing_by_) {
    scanner::wait_as_stopped(seen_standing_by_, seen, kRecheckNs);
  }
}

void Coordinator::release(bool killed_snapshot) {
  --own_holds_;
  if (killed_snapshot) --snapshot_bans_;
  if (--holds_ == 0 && exists_) wake();
}

void Coordinator::forbid_snapshots() {
  hold(true);
  release(false);
}

void Coordinator::run_while_held(Task task) {
  if (!exists_) return;
  const uint32_t done = tasks_done_;
  task_ = &task;
  wake();
  while (tasks_done_ == done) futex_wait(tasks_done_, done);
}

void Coordinator::retire() {
  const Locked locked(lock_);
  run_while_held([&] {
    collector_.close();
    is_retiring_ = true;
  });
  thread_.join();
  exists_ = false;
}

void Coordinator::run_on_each_thread(FunctionRef<void()> task) {
  const Locked locked(lock_);
  run_while_held([&] { collector_.gang().run_on_all([&](size_t /*worker*/) { task(); }); });
}

void Coordinator::reset_in_child() {
  holds_ = own_holds_;
  snapshot_bans_ = 0;
  if (!exists_.exchange(false)) return;
  thread_.forget();
  collector_.lose_threads();
  requests_ = 0;
  served_ = asked_.load();
}

void Coordinator::set_poll(void (*poll)(), int64_t interval_ns) {
  poll_interval_ns_ = interval_ns;
  poll_ = poll;
}

void Coordinator::stop_for_good() {
  is_stopped_ = true;
  heap::ledger.eden_trigger_bytes = heap::ledger.used_trigger_bytes = SIZE_MAX;
  timer::cancel();
  if (exists_) wake();
}

void Coordinator::serve(Requests requests) {
  if ((requests & request::kUnshare) != 0) Compaction::unshare(true);
  if ((requests & (request::kCollect | request::kCollectAtLimit)) != 0) {
    collector_.collect_all((requests & request::kCollect) != 0 ? Cause::kRequest : Cause::kLimit,
                           false);
  }
  if ((requests & request::kFlag) != 0) collector_.collect_all(Cause::kRequest, true);
  if ((requests & request::kStress) != 0) collector_.stress();
  if ((requests & (request::kPressure | request::kTimer)) != 0) {
    collector_.relieve_pressure((requests & request::kTimer) != 0);
  }
}

void Coordinator::serve_requests() {
  const uint32_t ticket = asked_;
  serve(requests_.exchange(0));
  served_ = ticket;
  futex_wake(served_);
}

// Idles for as long as anyone holds the thread.
void Coordinator::stand_by() {
  for (;;) {
    const uint32_t calls = calls_;
    collector_.allow_snapshots(snapshot_bans_ == 0);
    if (holds_ == 0) return;
    seen_standing_by_ = calls;
    futex_wake(seen_standing_by_);
    if (const Task* task = task_.exchange(nullptr)) {
      (*task)();
      ++tasks_done_;
      futex_wake(tasks_done_);
      if (is_retiring_) return;
    }
    futex_wait(calls_, calls);
  }
}

// Returns the time until the next poll.
int64_t Coordinator::poll_if_due() {
  void (*const poll)() = poll_;
  if (poll == nullptr) return kIdleNs;
  if (now_ns() >= next_poll_ns_) {
    poll();
    next_poll_ns_ = now_ns() + poll_interval_ns_;
  }
  return std::max<int64_t>(next_poll_ns_ - now_ns(), 0);
}

void Coordinator::run(void* self) { static_cast<Coordinator*>(self)->run(); }

void Coordinator::run() {
  collector_.open();
  int64_t last_request_ns = now_ns();
  for (;;) {
    const uint32_t calls = calls_;
    stand_by();
    if (is_retiring_) return;
    if (is_stopped_) collector_.stop_for_good();
    if (served_ != asked_) {
      serve_requests();
      last_request_ns = now_ns();
      continue;
    }
    const int64_t until_poll_ns = poll_if_due();
    if (now_ns() - last_request_ns >= kIdleNs) collector_.tidy_up();
    const Collector::Rest rest = collector_.work_in_background([&] { return calls_ != calls; });
    if (rest == Collector::Rest::kNone) continue;
    futex_wait(
        calls_, calls,
        std::min(rest == Collector::Rest::kBrief ? kSnapshotPollNs : kIdleNs, until_poll_ns));
  }
}

}  // namespace g1gc::collectors
