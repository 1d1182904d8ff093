#include "scanner/thread_record.h"

#include <pthread.h>

#include <array>
#include <memory>

#include "base/lock.h"
#include "base/own_memory.h"
#include "base/service_thread.h"
#include "scanner/signal_masks.h"

namespace g1gc::scanner {
namespace {

struct Chunk {
  std::array<ThreadRecord, 7> records;
  std::atomic<Chunk*> next{nullptr};
};

constinit Lock table_lock{LockRank::kThreads};  // Guards changes of ids and of the list.
constinit Chunk first_chunk;                    // Spares most programs a mapping.

G1GC_THREAD_LOCAL pid_t id_since_fork = 0;  // After a bare clone, libc still has the parent's.

// libc keeps the id in the thread's descriptor. gettid might be against a seccomp filter.
pid_t current_thread_id() {
  if (id_since_fork > 0) return id_since_fork;
  clockid_t clock = 0;
  pthread_getcpuclockid(pthread_self(), &clock);
  return ~(clock >> 3);
}

void clear(ThreadRecord& record) {
  record.id = 0;
  record.state = ThreadState::running();
  record.signal_in_flight = false;
  record.call = {};
  record.lagged = false;
}

void clear_ended() {
  const long process = sys::call(SYS_getpid);
  // A child that shares our memory would find every thread of its parent gone.
  if (!ServiceThread::is_current() && sys::call(SYS_tgkill, process, current_thread_id(), 0) != 0) {
    return;
  }
  ThreadRecord::for_each([&](ThreadRecord& record) {
    if (sys::call(SYS_tgkill, process, record.id.load(), 0) == -ESRCH) clear(record);
  });
}

// Leaves at least half of the records unused, so that the search for ended threads is rare.
void make_room() {
  clear_ended();
  size_t in_use = 0;
  ThreadRecord::for_each([&](ThreadRecord&) { ++in_use; });
  size_t capacity = 0;
  for (Chunk* chunk = &first_chunk; chunk != nullptr; chunk = chunk->next) {
    capacity += chunk->records.size();
  }
  if (2 * in_use <= capacity) return;
  const size_t count = align_up(capacity * sizeof(ThreadRecord), kPageBytes) / sizeof(Chunk);
  auto* chunks = static_cast<Chunk*>(own_memory::map(count * sizeof(Chunk)));
  if (chunks == nullptr) return;
  for (Chunk& chunk : std::span(chunks, count)) {
    chunk.next = first_chunk.next.load();
    first_chunk.next = &chunk;
  }
}

}  // namespace

ThreadRecord* ThreadRecord::adopt() {
  // Inside a NoStop this may be a signal handler that interrupted the holder of a lock.
  if (NoStop::active() || ServiceThread::is_current()) return nullptr;
  const NoStop until_adopted;
  own_ = find_or_add(current_thread_id());
  admit_barrier_faults();
  return own_;
}

ThreadRecord* ThreadRecord::find(pid_t id) {
  for (Chunk* chunk = &first_chunk; chunk != nullptr; chunk = chunk->next) {
    for (ThreadRecord& record : chunk->records) {
      if (record.id.load(std::memory_order_relaxed) == id) return &record;
    }
  }
  return nullptr;
}

ThreadRecord* ThreadRecord::find_or_add(pid_t id) {
  const Locked locked(table_lock);
  if (ThreadRecord* known = find(id)) return known;
  if (find(0) == nullptr) make_room();
  ThreadRecord* record = find(0);
  if (record != nullptr) record->id = id;
  return record;
}

void ThreadRecord::for_each(FunctionRef<void(ThreadRecord&)> visit) {
  for (Chunk* chunk = &first_chunk; chunk != nullptr; chunk = chunk->next) {
    for (ThreadRecord& record : chunk->records) {
      if (record.id != 0) visit(record);
    }
  }
}

void ThreadRecord::remove(pid_t ended) {
  const Locked locked(table_lock);
  if (id == ended) clear(*this);
}

void ThreadRecord::remove_ended() {
  const Locked locked(table_lock);
  clear_ended();
}

void ThreadRecord::keep_only_current_after_fork() {
  std::construct_at(&table_lock, LockRank::kThreads);
  id_since_fork = static_cast<pid_t>(sys::call(SYS_getpid));
  for_each([](ThreadRecord& record) {
    if (&record != own_) clear(record);
  });
  if (own_ == nullptr) return;
  own_->state = ThreadState::running();
  own_->signal_in_flight = false;
  own_->id = current_thread_id();
}

}  // namespace g1gc::scanner
