// A stop takes three steps, repeated until the last one succeeds:
//
// 1. Hold every thread that has a record. A blocked one takes one atomic operation; a running one
//    is signalled and awaited.
// 2. Ask the kernel how many threads there are. Held threads cannot end or start others, so if they
//    and the exempt ones make up that number, none was missed.
// 3. Otherwise list the threads, and give each new one a record.
//
// A thread may be unable to answer until another, already held, has let go of something. So when
// one lags, all are released, and the next attempt holds the laggards before it disturbs the rest.
#include "scanner/world.h"

#include "base/page_vector.h"
#include "base/service_thread.h"
#include "scanner/blocking.h"
#include "scanner/kernel_buffers.h"
#include "scanner/signal_actions.h"
#include "scanner/stop_signal.h"
#include "scanner/task_list.h"
#include "scanner/thread_record.h"

namespace g1gc::scanner {
namespace {

constexpr int kAttempts = 4;
constexpr int kListingsPerAttempt = 64;
constexpr int64_t kPollNs = 200 * kNsPerUs;

// How long to wait for a thread that cannot take the signal now: with others held (doubling with
// each attempt), with only laggards held, and for one that already made the last stop fail.
constexpr int64_t kPatienceNs = 2 * kNsPerMs;
constexpr int64_t kLaggardPatienceNs = 50 * kNsPerMs;
constexpr int64_t kCulpritPatienceNs = kNsPerMs;
// And for one that lacks only a processor.
constexpr int64_t kRunnablePatienceNs = 250 * kNsPerMs;

constinit PageVector<StoppedThread> stopped;
constinit PageVector<pid_t> exempt;  // Listed threads that need no stopping.
constinit bool last_stop_failed = false;

bool is_exempt(pid_t id) { return ServiceThread::owns(id) || is_inert_task(id); }

class Attempt {
 public:
  bool hold_laggards(int64_t patience_ns) {
    return hold([](const ThreadRecord& record) { return record.lagged; }, patience_ns);
  }

  bool hold_all(int64_t patience_ns) {
    for (int listing = 0; listing < kListingsPerAttempt; ++listing) {
      if (!hold([](const ThreadRecord&) { return true; }, patience_ns)) return false;
      if (!gather_views()) return false;
      if (none_missed()) return true;
      if (!list_threads()) return false;
    }
    return false;
  }

 private:
  bool hold(FunctionRef<bool(const ThreadRecord&)> chosen, int64_t patience_ns) {
    bool any_asked = false;
    ThreadRecord::for_each([&](ThreadRecord& record) {
      if (chosen(record) && !hold_or_ask(record)) any_asked = true;
    });
    if (!any_asked) return true;
    const int64_t start_ns = now_ns();
    bool all_held = true;
    ThreadRecord::for_each([&](ThreadRecord& record) {
      if (all_held && chosen(record)) all_held = await(record, start_ns, patience_ns);
    });
    return all_held;
  }

  // True if the thread is held or gone.
  bool hold_or_ask(ThreadRecord& record) {
    for (;;) {
      const ThreadState state = record.state;
      if (state.is_held() || record.id == 0) return true;
      if (state == ThreadState::asked()) return false;
      if (state.view() != nullptr) {
        record.change(state, ThreadState::held(*state.view()));
      } else if (record.change(state, ThreadState::asked())) {
        signal(record);
      }
    }
  }

  // Where no signal can be sent, the thread still answers at its next blocking call.
  void signal(ThreadRecord& record) {
    if (!handler_checked_) {
      can_signal_ = install_stop_handler() != StopHandler::kUnavailable;
      process_ = static_cast<pid_t>(sys::call(SYS_getpid));
      handler_checked_ = true;
    }
    if (!can_signal_) return;
    const pid_t id = record.id;
    if (record.signal_in_flight.exchange(true) &&
        (read_task_status(id).pending & signal_bit(kStopSignal)) != 0) {
      return;
    }
    const long result = send_stop_signal(process_, id);
    if (result == -ESRCH) {
      record.remove(id);
    } else if (result != 0) {
      record.signal_in_flight = false;
      any_refused_ = true;
    }
  }

  bool await(ThreadRecord& record, int64_t start_ns, int64_t patience_ns) {
    for (;;) {
      const uint32_t seen = arrivals;
      if (hold_or_ask(record)) return true;
      if (spin_while_equal(arrivals, seen)) continue;
      futex_wait(arrivals, seen, kPollNs);
      if (arrivals != seen || drop_if_ended(record)) continue;
      if (install_stop_handler() == StopHandler::kJustInstalled) signal(record);
      const int64_t waited_ns = now_ns() - start_ns;
      if (waited_ns < patience_ns) continue;
      if (waited_ns > kRunnablePatienceNs || !is_on_its_way(record)) return hold_or_ask(record);
    }
  }

  bool drop_if_ended(ThreadRecord& record) const {
    const pid_t id = record.id;
    if (sys::call(SYS_tgkill, process_, id, 0) != -ESRCH && !is_exempt(id)) return false;
    record.remove(id);
    return true;
  }

  bool is_on_its_way(const ThreadRecord& record) const {
    const TaskStatus status = read_task_status(record.id);
    return can_signal_ && !any_refused_ && status.runnable &&
           (status.pending & status.blocked & signal_bit(kStopSignal)) == 0;
  }

  static bool gather_views() {
    bool complete = true;
    stopped.clear();
    ThreadRecord::for_each([&](ThreadRecord& record) {
      const ThreadState state = record.state;
      if (!state.is_held()) return;
      StoppedThread view = *state.view();
      view.id = record.id;
      complete = complete && stopped.push_back(view);
    });
    return complete;
  }

  // An exempt thread that still exists after the count was part of it.
  static bool none_missed() {
    return count_tasks() == stopped.size() + exempt.size() &&
           std::all_of(exempt.begin(), exempt.end(), is_exempt);
  }

  static bool list_threads() {
    bool complete = true;
    exempt.clear();
    const bool listed = for_each_task([&](pid_t id) {
      if (!complete || ThreadRecord::find(id) != nullptr) return;
      complete = is_exempt(id) ? exempt.push_back(id) : ThreadRecord::find_or_add(id) != nullptr;
    });
    // A seccomp filter can kill a single thread in the middle of a blocking call.
    if (count_tasks() < stopped.size() + exempt.size()) ThreadRecord::remove_ended();
    return listed && complete;
  }

  pid_t process_ = 0;
  bool handler_checked_ = false;
  bool can_signal_ = false;
  bool any_refused_ = false;
};

}  // namespace

bool stop_world() {
  if (count_tasks() == 0) return false;
  for (int number = 0; number < kAttempts; ++number) {
    Attempt attempt;
    const bool suspect = last_stop_failed && number == 0;
    const bool laggards_held =
        attempt.hold_laggards(suspect ? kCulpritPatienceNs : kLaggardPatienceNs);
    if (laggards_held && attempt.hold_all(kPatienceNs << number)) {
      last_stop_failed = false;
      spare_kernel_buffers();
      return true;
    }
    resume_world();
    if (!laggards_held) break;
  }
  last_stop_failed = true;
  return false;
}

std::span<const StoppedThread> stopped_threads() { return {stopped.data(), stopped.size()}; }

void resume_world() {
  stopped.clear();
  ThreadRecord::for_each([](ThreadRecord& record) {
    if (record.change(ThreadState::asked(), ThreadState::running())) {
      record.lagged = true;
    } else if (const ThreadState state = record.state; state.is_held()) {
      record.lagged = false;
      record.change(state, ThreadState::blocked(*state.view()));
    }
  });
  wake_released_threads();
}

void reset_world_after_fork() {
  ThreadRecord::keep_only_current_after_fork();
  reset_signal_actions_after_fork();
  exempt.clear();
  last_stop_failed = false;
}

}  // namespace g1gc::scanner
