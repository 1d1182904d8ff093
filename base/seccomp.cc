#include "base/seccomp.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "base/own_memory.h"
#include "base/seccomp_filter.h"
#include "base/service_thread.h"
#include "base/signal_block.h"
#include "base/syscall.h"

namespace g1gc {
namespace {

constexpr std::nullopt_t kAny = std::nullopt;
constexpr uint64_t kReadWrite = PROT_READ | PROT_WRITE;

// Our calls whose arguments filters commonly look at. Any other may have any arguments.
constexpr std::array kPatterns{
    CallPattern{SYS_clone, {ServiceThread::kCloneFlags}},
    CallPattern{SYS_futex, {kAny, FUTEX_WAIT}},
    CallPattern{SYS_futex, {kAny, FUTEX_WAIT_PRIVATE}},
    CallPattern{SYS_futex, {kAny, FUTEX_WAKE_PRIVATE}},
    CallPattern{SYS_mmap, {kAny, kAny, kReadWrite, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0}},
    CallPattern{SYS_mprotect, {kAny, kAny, PROT_NONE}},
    CallPattern{SYS_mprotect, {kAny, kAny, PROT_READ}},
    CallPattern{SYS_mprotect, {kAny, kAny, kReadWrite}},
    CallPattern{SYS_openat, {kAny, kAny, O_RDONLY | O_CLOEXEC}},
    CallPattern{SYS_openat, {kAny, kAny, O_PATH | O_DIRECTORY | O_CLOEXEC}},
};

constexpr std::array<long, 19> kNeededToCollect{
    SYS_clone,        SYS_exit,           SYS_close_range,  SYS_futex,
    SYS_mmap,         SYS_clock_gettime,  SYS_openat,       SYS_pread64,
    SYS_close,        SYS_getdents64,     SYS_getpid,       SYS_gettid,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_tgsigqueueinfo,
    SYS_tgkill,       SYS_lseek,          SYS_fstat};

// Those of our calls that libc does not make for every program, so an inherited filter may not
// expect.
constexpr std::array<long, 16> kUnusual{SYS_userfaultfd, SYS_pidfd_open,
                                        SYS_pidfd_getfd, SYS_close_range,
                                        SYS_mincore,     SYS_rt_tgsigqueueinfo,
                                        SYS_sysinfo,     SYS_memfd_create,
                                        SYS_getsockopt,  SYS_ioctl,
                                        SYS_mremap,      SYS_fallocate,
                                        SYS_utimensat,   SYS_pwrite64,
                                        SYS_getcpu,      SYS_sched_setaffinity};

Verdict judge_number(std::span<const sock_filter> filter, long number) {
  if (number == SYS_fork) return judge(filter, {SYS_clone, {0}});
  std::optional<Verdict> worst;
  for (const CallPattern& pattern : kPatterns) {
    if (pattern.number == number) worst = std::max(worst, std::optional(judge(filter, pattern)));
  }
  return worst ? *worst : judge(filter, {number});
}

// A filter cannot be read back, so a copy of the process tries the calls, with arguments that make
// them fail, and counts those that it survives. False if no copy can be made.
bool try_in_copy(volatile size_t& survived) {
  const SignalBlock no_handlers(~uint64_t{0});
  const long copy = sys::call(SYS_clone, 0, 0, 0, 0, 0);  // Its end is not signalled.
  if (copy < 0) return false;
  if (copy == 0) {
    sys::call(SYS_prctl, PR_SET_DUMPABLE, 0);
    while (survived < kUnusual.size()) {
      sys::call(kUnusual[survived], -1, -1, -1, -1, -1, -1);
      survived = survived + 1;
    }
    sys::call_unchecked(SYS_exit_group, 0);
  }
  sys::call_unchecked(SYS_wait4, copy, nullptr, __WALL, nullptr);
  return true;
}

}  // namespace

void vet_system_calls() {
  static constinit std::atomic<bool> is_done{false};
  if (is_done) return;
  if (sys::call(SYS_prctl, PR_GET_SECCOMP) != 0) {
    auto* survived =
        static_cast<size_t*>(own_memory::map(kPageBytes, own_memory::Sharing::kShared));
    for (size_t index = 0; index < kUnusual.size(); ++index) {
      if (survived != nullptr) {
        *survived = index;
        if (try_in_copy(*survived)) index = *survived;
      }
      if (index < kUnusual.size()) sys::refuse(kUnusual[index], EPERM);
    }
    own_memory::unmap(survived, kPageBytes);
  }
  is_done = true;
}

bool permits_collection(std::span<const sock_filter> filter) {
  return std::all_of(kNeededToCollect.begin(), kNeededToCollect.end(), [&](long number) {
    return judge_number(filter, number) == Verdict::kAllowed;
  });
}

void refuse_punished_calls(std::span<const sock_filter> filter) {
  for (long number = 0; number < static_cast<long>(sys::kCallNumbers); ++number) {
    if (judge_number(filter, number) == Verdict::kPunished) sys::refuse(number, EPERM);
  }
}

}  // namespace g1gc
