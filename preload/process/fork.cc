// Copying the process. Every lock of ours is held across the copy, so the child finds all records
// whole. Our handlers are registered before any other, which makes them run closest to the copy:
// the program's own may allocate, or wait for threads that do.
#include <linux/sched.h>
#include <pty.h>
#include <sched.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>
#include <utility>

#include "base/syscall.h"
#include "collectors/control.h"
#include "preload/lifecycle.h"
#include "preload/next.h"
#include "preload/process/call.h"
#include "scanner/lent.h"
#include "scanner/roots/stacks.h"
#include "scanner/world.h"

using ForkHandler = void (*)();

// glibc exports these without declaring them.
extern "C" int __register_atfork(ForkHandler prepare, ForkHandler parent, ForkHandler child,
                                 void* module);
extern "C" void _IO_list_lock();
extern "C" void _IO_list_unlock();
extern "C" void _IO_list_resetlock();

namespace g1gc::preload {
namespace {

// A signal handler that has interrupted the allocator forks without the locks.
G1GC_THREAD_LOCAL bool holds_locks = false;
G1GC_THREAD_LOCAL bool holds_stream_list = false;

void take_locks() {
  const bool can_lock = can_reach_collector();
  if (can_lock) {
    collectors::before_fork([] { lifecycle::lock_for_fork(); });
    scanner::lock_loans();
  }
  holds_locks = can_lock;
}

void resume_parent() {
  if (!std::exchange(holds_locks, false)) return;
  scanner::unlock_loans();
  collectors::after_fork_in_parent();
  lifecycle::unlock_after_fork();
}

void resume_child() {
  scanner::reset_world_after_fork();
  if (__libc_single_threaded == 0) scanner::note_threads_lost();
  if (!std::exchange(holds_locks, false)) return collectors::abandon_in_child();
  scanner::unlock_loans();
  collectors::after_fork_in_child();
  lifecycle::unlock_after_fork();
  lifecycle::start_in_child();
}

// fork takes the lock of the list of streams after the handlers, and a thread may allocate while it
// has that, or a stream that its holder waits for. So we take it first. It is recursive.
void prepare_libc_fork() {
  holds_stream_list = __libc_single_threaded == 0;
  if (holds_stream_list) _IO_list_lock();
  take_locks();
}

void resume_libc_parent() {
  resume_parent();
  if (holds_stream_list) _IO_list_unlock();
}

void resume_libc_child() {
  if (holds_stream_list) _IO_list_resetlock();
  resume_child();
}

// Also called before our constructor has run, by those of other libraries.
[[gnu::constructor]] void register_handlers() {
  static constinit std::atomic<bool> is_done{false};
  if (is_done.exchange(true)) return;
  G1GC_NEXT(__register_atfork)(prepare_libc_fork, resume_libc_parent, resume_libc_child, nullptr);
}

template <class Copy>
long fork_with(Copy copy) {
  take_locks();
  const long child = copy();
  child == 0 ? resume_child() : resume_parent();
  return child;
}

// A task that runs in our memory can be stopped only if it is a thread with variables of its own.
void check_shared_memory(uint64_t flags) {
  constexpr uint64_t kProperThread = CLONE_THREAD | CLONE_SETTLS;
  if ((flags & CLONE_VFORK) == 0 && (flags & kProperThread) != kProperThread) {
    collectors::stop_reclaiming("the program shares its memory with a task that is not a thread");
  }
}

struct ChildStart {
  int (*routine)(void*);
  void* argument;
};

int start_child(void* start) {
  resume_child();
  const auto [routine, argument] = *static_cast<ChildStart*>(start);
  return routine(argument);
}

}  // namespace

std::optional<long> make_fork_call(const Call& call) {
  uint64_t flags = 0;
  bool has_stack = false;
  if (call.number == SYS_clone) {
    flags = call.word(0);
    has_stack = call.word(1) != 0;
  } else if (call.number == SYS_clone3 && call.word(0) != 0 &&
             call.word(1) >= CLONE_ARGS_SIZE_VER0) {
    flags = call.pointer<clone_args>(0)->flags;
    has_stack = call.pointer<clone_args>(0)->stack != 0;
  } else if (call.number != SYS_fork) {
    return std::nullopt;
  }
  if ((flags & CLONE_VM) != 0) check_shared_memory(flags);
  if ((flags & CLONE_VM) == 0 && has_stack) collectors::unshare_merged_spans();
  if ((flags & CLONE_VM) != 0 || has_stack) return std::nullopt;
  return fork_with([&] { return call.perform(); });
}

}  // namespace g1gc::preload

namespace preload = g1gc::preload;

G1GC_WRAPPER int __register_atfork(ForkHandler prepare, ForkHandler parent, ForkHandler child,
                                   void* module) {
  preload::register_handlers();
  return G1GC_NEXT(__register_atfork)(prepare, parent, child, module);
}

G1GC_WRAPPER pid_t fork() noexcept {
  preload::register_handlers();
  return G1GC_NEXT(fork)();
}

G1GC_WRAPPER int daemon(int keep_directory, int keep_files) noexcept {
  preload::register_handlers();
  return G1GC_NEXT(daemon)(keep_directory, keep_files);
}

G1GC_WRAPPER int forkpty(int* terminal, char* name, const termios* modes,
                         const winsize* size) noexcept {
  preload::register_handlers();
  return G1GC_NEXT(forkpty)(terminal, name, modes, size);
}

G1GC_WRAPPER pid_t _Fork() noexcept {
  return static_cast<pid_t>(preload::fork_with(G1GC_NEXT(_Fork)));
}

G1GC_WRAPPER int clone(int (*routine)(void*), void* stack, int flags, void* argument,
                       ...) noexcept {
  va_list rest;
  va_start(rest, argument);
  auto* parent_id = va_arg(rest, pid_t*);
  void* tls = va_arg(rest, void*);
  auto* child_id = va_arg(rest, pid_t*);
  va_end(rest);
  const auto start = [&](int (*entry)(void*), void* data) {
    return G1GC_NEXT(clone)(entry, stack, flags, data, parent_id, tls, child_id);
  };
  if (routine == nullptr || stack == nullptr) return start(routine, argument);

  if ((flags & CLONE_VM) == 0) {
    preload::ChildStart child{routine, argument};
    if ((flags & CLONE_SETTLS) != 0) {
      g1gc::collectors::unshare_merged_spans();
      return start(routine, argument);
    }
    return static_cast<int>(
        preload::fork_with([&] { return start(preload::start_child, &child); }));
  }
  preload::check_shared_memory(flags);
  if ((flags & CLONE_VFORK) == 0) return start(routine, argument);
  // This thread cannot be stopped meanwhile, so its registers go on its stack.
  __builtin_unwind_init();
  const bool was_child = std::exchange(g1gc::scanner::in_vfork_child, true);
  const int result = start(routine, argument);
  g1gc::scanner::in_vfork_child = was_child;
  return result;
}
