// What the program's threads ask of the collector. Call with no lock held and outside any NoStop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/function_ref.h"
#include "base/range.h"
#include "telemetry/events.h"

namespace g1gc::collectors {

// Before the allocator's slow path: collects if it is time to. False if `size` more bytes would
// pass G1GC_HEAP_LIMIT even after a full collection.
bool prepare_allocation(size_t size);

// For G1GC_STRESS: counts what the program has requested, and collects when it is time to.
void count_stress(size_t bytes);

// A full collection, finished on return. It ends the grace, unless in audit mode.
void collect_now(telemetry::Cause cause);

// A full trace that only flags what is unreachable, finished on return.
void flag_unreachable_now();

// Whenever the collector's thread exists, it calls `poll` as it starts and about every
// `interval_ns`. On that thread, the two functions above run the collection in place.
void set_poll(void (*poll)(), int64_t interval_ns);

// Starts the collector's thread now, unless it is running or nothing will be collected.
void start_threads();

// For good, with one line on stderr.
void stop_reclaiming(std::string_view reason);
bool is_enabled();

// The program changes the protection, mapping or inheritance of these heap pages, or lets the
// kernel write to them unseen. Their blocks are roots, read in every pause, until they are freed;
// the pages are then restored.
void note_custom_pages(Range pages);

// Maps all merged spans privately, so that the collector has no cause to map them again.
void unshare_merged_spans();

// While one exists no pause runs, no stop signal is on its way and no snapshot process exists.
// They nest, and several threads may hold one. In the child of a vfork it does nothing.
class Quiescence {
 public:
  Quiescence();
  ~Quiescence();
  Quiescence(const Quiescence&) = delete;
  Quiescence& operator=(const Quiescence&) = delete;

  // Ends the collector's threads. They start again, from a thread of the program, when needed.
  void retire_threads() const;

  // Runs `task` on each of the collector's threads that exists.
  void on_each_thread(FunctionRef<void()> task) const;

 private:
  bool holds_;
};

// While one exists there is no snapshot process, and other collections go on.
class NoSnapshot {
 public:
  NoSnapshot();
  ~NoSnapshot();
  NoSnapshot(const NoSnapshot&) = delete;
  NoSnapshot& operator=(const NoSnapshot&) = delete;

 private:
  bool holds_;
};

// Around every kind of fork. Between them the collector is idle and the locks of heap/ and
// collectors/ are held. Locks of other layers are taken in the callback, at their rank: those that
// rank above kHeap after before_fork() returns.
void before_fork(FunctionRef<void()> take_outer_locks);
void after_fork_in_parent();
void after_fork_in_child();

// In the child of a fork that could not call before_fork, since it came from a signal handler that
// had interrupted the allocator. Takes no lock. The child never collects, nor waits for a
// collector.
void abandon_in_child();

}  // namespace g1gc::collectors
