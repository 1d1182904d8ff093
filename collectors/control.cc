#include "collectors/control.h"

#include <algorithm>
#include <atomic>

#include "base/clock.h"
#include "collectors/annotations.h"
#include "collectors/coordinator.h"
#include "collectors/timer.h"
#include "heap/ledger.h"
#include "heap/unit_pool.h"

namespace g1gc::collectors {
namespace {

constexpr size_t kRetryStartBytes = 32 * kMiB;

constinit Coordinator coordinator;
constinit std::atomic<bool> has_first_trigger{false};
constinit std::atomic<bool> has_stopped_reclaiming{false};
constinit std::atomic<size_t> stress_bytes{0};
constinit std::atomic<size_t> check_gap_bytes{0};

// The child of a vfork, or of a fork that we did not see, has another id and leaves us alone.
constinit std::atomic<long> home_process{0};

bool is_at_home() {
  const long process = sys::call(SYS_getpid);
  long home = 0;
  return home_process.compare_exchange_strong(home, process) || home == process;
}

void set_triggers(policy::Triggers triggers) {
  heap::ledger.eden_trigger_bytes = triggers.eden_bytes;
  heap::ledger.used_trigger_bytes = triggers.used_bytes;
}

void ask(Requests requests) {
  if (!is_enabled()) return;
  if (is_at_home()) {
    if (coordinator.ask(requests)) return;
    telemetry::publish_skipped("the collector's thread could not be started");
  }
  set_triggers({.used_bytes = heap::ledger.used_bytes() + kRetryStartBytes});
  timer::restart();
}

void relieve_pressure() {
  if (!has_first_trigger.exchange(true)) {
    annotations::listen();
    if (is_enabled()) timer::restart();
    set_triggers({.eden_bytes = policy::first_trigger_bytes(options())});
  }
  if (!is_enabled()) set_triggers({});
  if (heap::ledger.past_trigger()) ask(request::kPressure);
}

}  // namespace

bool is_enabled() { return options().mode != Mode::kOff && !has_stopped_reclaiming; }

bool prepare_allocation(size_t size) {
  if (heap::ledger.past_trigger() || !has_first_trigger) [[unlikely]] {
    relieve_pressure();
  } else if (timer::is_due()) [[unlikely]] {
    ask(request::kTimer);
  }
  const size_t limit = options().heap_limit_bytes;
  if (limit == 0) return true;
  const auto fits = [&] { return heap::ledger.used_bytes() + size <= limit; };
  if (size > limit) return false;
  if (!fits()) collect_now(telemetry::Cause::kLimit);
  return fits();
}

void count_stress(size_t bytes) {
  if ((stress_bytes += bytes) < std::max(options().stress_bytes, check_gap_bytes.load())) return;
  stress_bytes = 0;
  if (!options().checking) return ask(request::kStress);
  // Tracing then costs in proportion to what is allocated, and long runs see fewer pauses.
  check_gap_bytes = std::max(heap::ledger.used_bytes() / 4, heap::usage().allocated_bytes / 128);
  ask(request::kFlag);
}

void collect_now(telemetry::Cause cause) {
  ask(cause == telemetry::Cause::kLimit ? request::kCollectAtLimit : request::kCollect);
}

void flag_unreachable_now() { ask(request::kFlag); }

void set_poll(void (*poll)(), int64_t interval_ns) {
  is_at_home();  // Settles where that is, before the program can call vfork.
  coordinator.set_poll(poll, interval_ns);
}

void start_threads() {
  if (is_enabled() && is_at_home()) coordinator.start();
}

void stop_reclaiming(std::string_view reason) {
  if (options().mode == Mode::kOff || has_stopped_reclaiming.exchange(true)) return;
  coordinator.stop_for_good();
  telemetry::publish_stopped_reclaiming(reason);
}

Quiescence::Quiescence() : holds_(is_at_home()) {
  if (holds_) coordinator.hold(true);
}

Quiescence::~Quiescence() {
  if (holds_) coordinator.release(true);
}

void Quiescence::retire_threads() const {
  if (holds_) coordinator.retire();
}

void Quiescence::on_each_thread(FunctionRef<void()> task) const {
  if (holds_) coordinator.run_on_each_thread(task);
}

NoSnapshot::NoSnapshot() : holds_(is_at_home()) {
  if (holds_) coordinator.forbid_snapshots();
}

NoSnapshot::~NoSnapshot() {
  if (holds_) coordinator.allow_snapshots();
}

void unshare_merged_spans() {
  if (heap::has_shared_merges() && is_at_home()) coordinator.ask(request::kUnshare);
}

void before_fork(FunctionRef<void()> take_outer_locks) {
  // No pause is under way while this thread runs, so each later one sees the ban.
  ++Compaction::sharing_bans;
  unshare_merged_spans();
  coordinator.hold(false);
  --Compaction::sharing_bans;
  coordinator.lock().lock();
  annotations::lock().lock();
  take_outer_locks();
  heap::heap_lock.lock();
}

void after_fork_in_parent() {
  heap::heap_lock.unlock();
  annotations::lock().unlock();
  coordinator.lock().unlock();
  coordinator.release(false);
}

void after_fork_in_child() {
  heap::heap_lock.unlock();
  annotations::lock().unlock();
  coordinator.lock().unlock();
  home_process = sys::call(SYS_getpid);
  coordinator.reset_in_child();
  Compaction::sharing_bans = 0;
  heap::copy_shared_merges();
  coordinator.release(false);
}

void abandon_in_child() {
  has_stopped_reclaiming = true;
  home_process = sys::call(SYS_getpid);
  coordinator.abandon();
  heap::copy_shared_merges();
}

}  // namespace g1gc::collectors
