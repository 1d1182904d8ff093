// Credentials, capabilities, seccomp filters and namespaces belong to each thread, and libc does
// not know ours. So they make the same call as the program, or end and later start afresh from a
// thread of the program. They never keep what it has given up.
#include <grp.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <span>
#include <tuple>

#include "base/page_vector.h"
#include "base/seccomp.h"
#include "base/syscall.h"
#include "collectors/control.h"
#include "preload/lifecycle.h"
#include "preload/next.h"
#include "preload/process/call.h"
#include "scanner/roots.h"

namespace g1gc::preload {
namespace {

using collectors::Quiescence;

void repeat_on_our_threads(const Quiescence& quiet, long number, const Call::Arguments& arguments) {
  std::atomic<bool> all_did{true};
  quiet.on_each_thread([&] {
    if (std::apply([&](auto... words) { return sys::call(number, words...); }, arguments) != 0)
      all_did = false;
  });
  if (!all_did) quiet.retire_threads();
}

long change_every_thread(const Call& call) {
  const Quiescence quiet;
  quiet.on_each_thread([] { scanner::open_root_sources(); });
  const long result = call.perform();
  if (result == 0) repeat_on_our_threads(quiet, call.number, call.arguments);
  return result;
}

long change_alone(const Call& call) {
  const Quiescence quiet;
  quiet.retire_threads();
  return call.perform();
}

long change_namespaces(const Call& call, int flags) {
  constexpr int kNeedSoleThread = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWTIME | CLONE_FS |
                                  CLONE_THREAD | CLONE_VM | CLONE_SIGHAND;
  vet_system_calls();  // Later, its copy of the process could become the first of a PID namespace.
  if ((flags & kNeedSoleThread) != 0) return change_alone(call);
  if ((flags & CLONE_NEWPID) != 0) collectors::start_threads();  // None can be started afterwards.
  return call.perform();
}

// Our threads share the program's root, and keep /proc open.
long change_root(const Call& call) {
  lifecycle::keep_files_open(telemetry::Loss::kRoot);
  collectors::start_threads();
  const Quiescence quiet;
  quiet.on_each_thread([] { scanner::open_root_sources(); });
  return call.perform();
}

long install_filter(const Call& call, const sock_fprog* program, bool reaches_every_thread) {
  // libseccomp passes null to learn what the kernel supports.
  if (program == nullptr || program->filter == nullptr || program->len == 0) return call.perform();
  const std::span<const sock_filter> filter(program->filter, program->len);
  vet_system_calls();
  const bool can_collect = permits_collection(filter);
  if (!can_collect)
    collectors::stop_reclaiming(
        "the program's seccomp filter forbids calls that a collection needs");
  const Quiescence quiet;
  if (!can_collect) {
    quiet.retire_threads();
  } else if (!reaches_every_thread) {
    repeat_on_our_threads(quiet, call.number, call.arguments);
  }
  refuse_punished_calls(filter);
  return call.perform();
}

long enter_strict_mode(const Call& call) {
  constexpr sock_filter kKillAll = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL);
  const sock_fprog program{1, const_cast<sock_filter*>(&kKillAll)};
  return install_filter(call, &program, false);
}

long seccomp(const Call& call) {
  const int flags = call.integer(1);
  if (call.integer(0) == SECCOMP_SET_MODE_STRICT && flags == 0) return enter_strict_mode(call);
  if (call.integer(0) != SECCOMP_SET_MODE_FILTER) return call.perform();
  return install_filter(call, call.pointer<sock_fprog>(2),
                        (flags & SECCOMP_FILTER_FLAG_TSYNC) != 0);
}

long control(const Call& call) {
  switch (call.integer(0)) {
    case PR_SET_SECCOMP:
      if (call.integer(1) == SECCOMP_MODE_STRICT) return enter_strict_mode(call);
      if (call.integer(1) != SECCOMP_MODE_FILTER) return call.perform();
      return install_filter(call, call.pointer<sock_fprog>(2), false);
    case PR_CAP_AMBIENT:
      return call.integer(1) == PR_CAP_AMBIENT_IS_SET ? call.perform() : change_every_thread(call);
    case PR_CAPBSET_DROP:
    case PR_SET_DUMPABLE:
    case PR_SET_KEEPCAPS:
    case PR_SET_NO_NEW_PRIVS:
    case PR_SET_SECUREBITS:
      return change_every_thread(call);
    default:
      return call.perform();
  }
}

// For libc's functions that end in `number` with other arguments than they were given.
template <class Function>
int wrap_as(long number, const Call::Arguments& arguments, Function function) {
  if (!can_reach_collector()) return function();
  const auto route = [&](const Call::Arguments&) -> long { return function(); };
  return static_cast<int>(change_every_thread({number, arguments, route}));
}

}  // namespace

std::optional<long> make_privilege_call(const Call& call) {
  if (!can_reach_collector()) return std::nullopt;
  switch (call.number) {
    case SYS_setuid:
    case SYS_setreuid:
    case SYS_setresuid:
      lifecycle::keep_files_open(telemetry::Loss::kUser);
      return change_every_thread(call);
    case SYS_setgid:
    case SYS_setregid:
    case SYS_setresgid:
    case SYS_setgroups:
    case SYS_capset:
      return change_every_thread(call);
    case SYS_prctl:
      return control(call);
    case SYS_seccomp:
      return seccomp(call);
    case SYS_chroot:
    case SYS_pivot_root:
      return change_root(call);
    case SYS_unshare:
      return change_namespaces(call, call.integer(0));
    case SYS_setns:
      return change_namespaces(call, call.integer(1) == 0 ? ~0 : call.integer(1));
    case SYS_landlock_restrict_self:
      return change_alone(call);
    default:
      return std::nullopt;
  }
}

}  // namespace g1gc::preload

namespace preload = g1gc::preload;

G1GC_WRAPPER int seteuid(uid_t user) noexcept {
  return preload::wrap_as(SYS_setresuid, {-1, user, -1}, [&] { return G1GC_NEXT(seteuid)(user); });
}

G1GC_WRAPPER int setegid(gid_t group) noexcept {
  return preload::wrap_as(SYS_setresgid, {-1, group, -1},
                          [&] { return G1GC_NEXT(setegid)(group); });
}

// It allocates, so no collection can be held off meanwhile.
G1GC_WRAPPER int initgroups(const char* user, gid_t group) {
  const int result = G1GC_NEXT(initgroups)(user, group);
  if (result != 0 || !preload::can_reach_collector()) return result;
  const g1gc::collectors::Quiescence quiet;
  const long count = g1gc::sys::call(SYS_getgroups, 0, nullptr);
  g1gc::PageVector<gid_t> groups;
  if (count >= 0 && groups.resize(count) &&
      g1gc::sys::call(SYS_getgroups, count, groups.data()) == count) {
    preload::repeat_on_our_threads(quiet, SYS_setgroups,
                                   {count, g1gc::sys::to_word(groups.data())});
  } else {
    quiet.retire_threads();
  }
  groups.release();
  return 0;
}
