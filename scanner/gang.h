// The threads that help the coordinator with parallel work.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <optional>

#include "base/function_ref.h"
#include "base/futex.h"
#include "base/service_thread.h"

namespace g1gc::scanner {

inline constexpr size_t kMaxWorkers = 64;

// Only the coordinator calls these. It is worker 0.
class Gang {
 public:
  using Job = FunctionRef<void(size_t worker)>;

  // Makes do with fewer if the system refuses.
  void start(size_t workers);
  void stop();

  // After a fork, where the helpers do not exist.
  void forget();

  size_t size() const { return helpers_ + 1; }

  // Runs `job` here, and on those of the first `workers` that wake up before it returns here. So a
  // job shares out its work by itself, and a slow wake-up costs nothing.
  void run(size_t workers, Job job);

  // Runs `job` on every worker.
  void run_on_all(Job job);

  // After a job, helpers spin for a moment, ready for the next. This sends them to sleep, which
  // frees their CPUs for the program, and spares them interrupts when page tables change.
  void rest() { roused_ = false; }

 private:
  struct Helper {
    Gang* gang = nullptr;
    size_t index = 0;
    ServiceThread thread;
  };

  static constexpr uint32_t kOpen = 1U << 31;

  static void serve(void* helper);
  void keep_helpers_apart();
  void announce();
  void await_news(uint32_t seen);
  void take_part(size_t worker);

  std::array<Helper, kMaxWorkers - 1> crew_{};
  size_t helpers_ = 0;
  std::optional<unsigned> avoided_cpu_;
  const Job* job_ = nullptr;
  size_t job_workers_ = 0;
  Futex news_{0};        // Counts announcements.
  Futex attendance_{0};  // kOpen, plus the helpers inside the job.
  std::atomic<uint32_t> sleepers_{0};
  std::atomic<bool> roused_{false};
  std::atomic<bool> stopping_{false};
};

// Hands out consecutive shares of [0, count) to whoever asks.
class Shares {
 public:
  constexpr Shares(size_t count, size_t share) : count_(count), share_(share) {}

  void restart(size_t count) {
    count_ = count;
    next_ = 0;
  }

  template <class Work>
  void take_all(Work work) {
    while (take_one(work)) {
    }
  }

  template <class Work>
  bool take_one(Work work) {
    const size_t first = next_.fetch_add(share_, std::memory_order_relaxed);
    if (first < count_) work(first, std::min(count_, first + share_));
    return first < count_;
  }

 private:
  size_t count_;
  size_t share_;
  std::atomic<size_t> next_{0};
};

// For short waits on another worker, which may have lost its CPU.
class Backoff {
 public:
  void wait() {
    if (++waits_ % 64 == 0) {
      sys::call(SYS_sched_yield);
    } else {
      __builtin_ia32_pause();
    }
  }

  size_t waits() const { return waits_; }

 private:
  size_t waits_ = 0;
};

}  // namespace g1gc::scanner
