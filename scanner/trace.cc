#include "scanner/trace.h"

#include <algorithm>

#include "heap/tables.h"
#include "scanner/tracer.h"

namespace g1gc::scanner {

bool Trace::run(Gang& gang, size_t workers, Seed seed, Interrupt interrupt) {
  interrupted_ = false;
  gang.run(workers, [&](size_t worker) { work(worker, seed, interrupt); });
  while (!interrupted_ && overflowed_.exchange(false)) {
    const auto requeue = [&](Tracer& tracer) { queue_marked_blocks(tracer); };
    work(0, requeue, interrupt);
  }
  return !interrupted_;
}

void Trace::run(Gang& gang, size_t workers, Seed seed) {
  run(gang, workers, seed, [] { return false; });
}

void Trace::work(size_t worker, Seed seed, Interrupt interrupt) {
  Tracer* tracer = Tracer::of_worker(worker);
  if (tracer == nullptr) return;
  tracer->join(*this);
  ++busy_;
  seed(*tracer);
  do {
    if (!tracer->drain(interrupt)) interrupted_ = true;
  } while (await_work());
}

// Only a busy worker adds to the queue, so once none is, an empty queue stays empty.
bool Trace::await_work() {
  --busy_;
  ++hungry_;
  for (Backoff backoff; !interrupted_ && busy_ != 0 && queued_ == 0;) backoff.wait();
  --hungry_;
  if (interrupted_ || queued_ == 0) return false;
  ++busy_;
  return true;
}

void Trace::queue_marked_blocks(Tracer& tracer) const {
  heap::for_each_span(target_flag(target_), [&](const heap::Span& span) {
    if (span.has(heap::unit_flag::kUnscanned)) return;
    for (size_t index = 0; index < span.blocks; ++index) {
      if (is_marked(target_, span.states() + index)) tracer.scan(span.block(index));
    }
  });
}

void Trace::share(std::span<const Range> ranges) {
  const Locked locked(lock_);
  if ((queue_limit_ != 0 && queue_.size() + ranges.size() > queue_limit_) ||
      !queue_.append(ranges)) {
    overflowed_ = true;
  }
  queued_ = queue_.size();
}

size_t Trace::take(std::span<Range> room) {
  if (queued_ == 0) return 0;
  const Locked locked(lock_);
  const size_t count = std::min(room.size(), (queue_.size() + 1) / 2);
  std::copy(queue_.end() - count, queue_.end(), room.begin());
  queue_.truncate(queue_.size() - count);
  queued_ = queue_.size();
  return count;
}

void Trace::note_unreadable(Range page) {
  if (target_ != Target::kCycle) return;  // In a pause, what cannot be read holds nothing.
  const Locked locked(lock_);
  if (!unreadable_.push_back(page)) lost_unreadable_ = true;
}

bool Trace::take_unreadable(PageVector<Range>& pages) {
  if (lost_unreadable_ || !pages.append(unreadable_)) return false;
  unreadable_.clear();
  return true;
}

void Trace::reset() {
  queue_.release();
  unreadable_.release();
  queued_ = 0;
  lost_unreadable_ = false;
  overflowed_ = false;
}

}  // namespace g1gc::scanner
