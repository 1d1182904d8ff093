#include "collectors/snapshot.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "base/own_memory.h"
#include "base/pagemap.h"
#include "base/syscall.h"
#include "heap/tables.h"

namespace g1gc::collectors {
namespace {

// The program is about to fill the free regions, and would have to copy each page that is shared.
void advise_free_regions(int advice) {
  const auto is_free = [](size_t index) { return heap::region_at(index).free == ~0U; };
  for (size_t index = 0, count = heap::region_count(); index < count; ++index) {
    if (!is_free(index)) continue;
    const uintptr_t begin = heap::region_range(index).begin;
    while (index + 1 < count && is_free(index + 1)) ++index;
    const size_t bytes = heap::region_range(index).end - begin;
    const long result = sys::call(SYS_madvise, begin, bytes, advice);
    // Undoing only joins mappings, so it cannot run out of them.
    if (result != 0 && advice == MADV_DONTFORK) return;
  }
}

}  // namespace

bool Snapshot::take(FunctionRef<void()> mark) {
  if (sys::refused(SYS_fork)) return false;
  if (shared_ == nullptr) {
    shared_ = static_cast<Shared*>(own_memory::map(sizeof(Shared), own_memory::Sharing::kShared));
    if (shared_ == nullptr) return false;
  }
  shared_->is_hurried = false;
  shared_->has_finished = false;
  const long parent = sys::call(SYS_getpid);
  advise_free_regions(MADV_DONTFORK);
  // With no exit signal, the program's waits do not see the child.
  const long process = sys::call(SYS_clone, 0, nullptr, nullptr, nullptr, 0);
  if (process == 0) run_copy(parent, mark);
  advise_free_regions(MADV_DOFORK);
  process_ = process > 0 ? static_cast<pid_t>(process) : 0;
  return exists();
}

void Snapshot::run_copy(long parent, FunctionRef<void()> mark) {
  sys::call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  pagemap::close_in_copy();
  // The parent reads as zero from a new PID namespace.
  const long seen_parent = sys::call(SYS_getppid);
  if (seen_parent == parent || seen_parent <= 0) {
    mark();
    shared_->has_finished = true;
  }
  for (;;) sys::call_unchecked(SYS_exit_group, 0);
}

Snapshot::Status Snapshot::poll() {
  if (sys::call(SYS_wait4, process_, nullptr, WNOHANG | __WALL, nullptr) == 0)
    return Status::kRunning;
  process_ = 0;
  return shared_->has_finished ? Status::kSucceeded : Status::kFailed;
}

void Snapshot::kill() {
  if (!exists() || poll() != Status::kRunning) return;
  sys::call(SYS_kill, process_, SIGKILL);
  sys::call(SYS_wait4, process_, nullptr, __WALL, nullptr);
  process_ = 0;
}

void Snapshot::forget() {
  own_memory::unmap(shared_, sizeof(Shared));
  shared_ = nullptr;
  process_ = 0;
}

}  // namespace g1gc::collectors
