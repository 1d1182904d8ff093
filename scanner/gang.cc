#include "scanner/gang.h"

#include <algorithm>
#include <utility>

#include "base/cpu_set.h"

namespace g1gc::scanner {
namespace {

constexpr size_t kLongestSpin = 2'000;  // About as long as a wake-up takes.

}  // namespace

void Gang::start(size_t workers) {
  stopping_ = false;
  avoided_cpu_.reset();
  for (; size() < std::min(workers, kMaxWorkers); ++helpers_) {
    Helper& helper = crew_[helpers_];
    helper.gang = this;
    helper.index = size();
    if (!helper.thread.start(serve, &helper)) return;
  }
}

void Gang::stop() {
  stopping_ = true;
  announce();
  for (; helpers_ != 0; --helpers_) crew_[helpers_ - 1].thread.join();
}

void Gang::forget() {
  for (; helpers_ != 0; --helpers_) crew_[helpers_ - 1].thread.forget();
  sleepers_ = 0;
  roused_ = false;
}

void Gang::run(size_t workers, Job job) {
  if (std::min(workers, size()) <= 1) return job(0);
  job_ = &job;
  job_workers_ = workers;
  attendance_ = kOpen;
  roused_ = true;
  keep_helpers_apart();
  announce();
  job(0);
  attendance_ &= ~kOpen;
  for (Backoff backoff; attendance_ != 0;) backoff.wait();
}

void Gang::run_on_all(Job job) {
  std::atomic<uint64_t> done{0};
  const uint64_t everyone = UINT64_MAX >> (kMaxWorkers - size());
  run(size(), [&](size_t worker) {
    const uint64_t bit = uint64_t{1} << worker;
    if ((done & bit) == 0) job(worker);
    done |= bit;
    for (Backoff backoff; worker == 0 && done != everyone;) backoff.wait();
  });
}

// The kernel often wakes a helper on the waker's CPU although another is idle, above all in a
// virtual machine, and moves it only after a short pause has ended.
void Gang::keep_helpers_apart() {
  const unsigned cpu = current_cpu();
  if (std::exchange(avoided_cpu_, cpu) == cpu) return;
  CpuSet others = CpuSet::of_current_thread();
  others.remove(cpu);
  for (size_t index = 0; index < helpers_; ++index) others.confine(crew_[index].thread.id());
}

void Gang::announce() {
  ++news_;
  if (sleepers_ != 0) futex_wake(news_);
}

void Gang::await_news(uint32_t seen) {
  for (Backoff backoff; roused_ && news_ == seen && backoff.waits() < kLongestSpin;) backoff.wait();
  ++sleepers_;
  while (news_ == seen) futex_wait(news_, seen);
  --sleepers_;
}

void Gang::take_part(size_t worker) {
  uint32_t attendance = attendance_;
  do {
    if ((attendance & kOpen) == 0) return;
  } while (!attendance_.compare_exchange_weak(attendance, attendance + 1));
  if (worker < job_workers_) (*job_)(worker);
  --attendance_;
}

void Gang::serve(void* helper) {
  Gang& gang = *static_cast<Helper*>(helper)->gang;
  for (;;) {
    const uint32_t seen = gang.news_;
    if (gang.stopping_) return;
    gang.take_part(static_cast<Helper*>(helper)->index);
    gang.await_news(seen);
  }
}

}  // namespace g1gc::scanner
