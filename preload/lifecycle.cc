// The start and the end of the process, and the link from telemetry/ to the collector.
#include "preload/lifecycle.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "base/clock.h"
#include "base/function_ref.h"
#include "base/options.h"
#include "base/syscall.h"
#include "collectors/control.h"
#include "preload/next.h"
#include "preload/process/call.h"
#include "telemetry/channel.h"
#include "telemetry/outputs.h"
#include "telemetry/profile.h"
#include "telemetry/statistics.h"
#include "telemetry/unwinder.h"
#include "telemetry/unwinder_imports.h"

// glibc exports it without declaring it.
extern "C" int __cxa_at_quick_exit(void (*handler)(void*), void* module);

namespace g1gc::lifecycle {
namespace {

using telemetry::Outputs;

constexpr int64_t kPollIntervalNs = 200 * kNsPerMs;

// The process whose files are still to be written. The child of a vfork shares this word, and has
// another id.
constinit std::atomic<long> unfinished_process{0};

constinit std::atomic<bool> files_are_kept{false};

// False if there is no such thread.
bool run_on_collector_thread(FunctionRef<void()> task) {
  std::atomic<bool> is_taken{false};
  collectors::Quiescence().on_each_thread([&] {
    if (!is_taken.exchange(true)) task();
  });
  return is_taken;
}

void poll() {
  telemetry::serve_channel([](telemetry::Request request) {
    if (request == telemetry::Request::kCollect)
      collectors::collect_now(telemetry::Cause::kRequest);
    if (request == telemetry::Request::kLeaks && telemetry::sample_interval_bytes() != 0) {
      collectors::flag_unreachable_now();
    }
  });
  if (Outputs* outputs = Outputs::get()) outputs->save_state_if_due();
}

void start_watching_if_asked() {
  if (options().watch || !options().profile_path.empty()) collectors::start_threads();
}

void write_files() {
  if (unfinished_process == 0) return;
  long process = sys::call(SYS_getpid);
  if (!unfinished_process.compare_exchange_strong(process, 0)) return;
  Outputs& outputs = *Outputs::get();
  if (outputs.reports_leaks() && preload::can_reach_collector()) {
    telemetry::publish_exit();
    collectors::flag_unreachable_now();
  }
  const auto finish = [&] { outputs.finish(); };
  if (!files_are_kept || !preload::can_reach_collector() || !run_on_collector_thread(finish))
    finish();
}

void finish() {
  write_files();
  // Never ended, or a snapshot process could outlive us and turn up as another's child.
  alignas(collectors::NoSnapshot) std::array<std::byte, sizeof(collectors::NoSnapshot)> storage;
  if (preload::can_reach_collector()) new (storage.data()) collectors::NoSnapshot;
}

[[noreturn]] void exit_now(int status) {
  finish();
  for (;;) sys::call_unchecked(SYS_exit_group, status);
}

[[gnu::constructor]] void start() {
  collectors::set_poll(poll, kPollIntervalNs);
  if (Outputs* outputs = Outputs::get()) {
    outputs->start(environ);
    unfinished_process = sys::call(SYS_getpid);
  }
  // Registered before the loader's handler and for no module, these run after all destructors.
  abi::__cxa_atexit([](void*) { finish(); }, nullptr, nullptr);
  __cxa_at_quick_exit([](void*) { finish(); }, nullptr);
  if (telemetry::sample_interval_bytes() != 0) telemetry::load_unwinder();
  start_watching_if_asked();
}

}  // namespace

void lock_for_fork() {
  telemetry::profile_lock().lock();
  telemetry::unwinder_lock().lock();
}

void unlock_after_fork() {
  telemetry::unwinder_lock().unlock();
  telemetry::profile_lock().unlock();
}

void keep_files_open(telemetry::Loss loss) {
  Outputs* outputs = Outputs::get();
  if (outputs == nullptr) return;
  collectors::start_threads();
  files_are_kept = run_on_collector_thread([&] { outputs->keep_open(loss); });
}

void start_in_child() {
  files_are_kept = false;
  telemetry::restart_counts();
  telemetry::restart_profile_in_child();
  if (Outputs* outputs = Outputs::get()) {
    outputs->restart_in_child();
    unfinished_process = sys::call(SYS_getpid);
  }
  start_watching_if_asked();
}

}  // namespace g1gc::lifecycle

G1GC_WRAPPER void _exit(int status) { g1gc::lifecycle::exit_now(status); }
G1GC_WRAPPER void _Exit(int status) noexcept { g1gc::lifecycle::exit_now(status); }

G1GC_WRAPPER int dlclose(void* handle) noexcept {
  const int result = G1GC_NEXT(dlclose)(handle);
  g1gc::telemetry::note_unloaded_code();
  return result;
}
