// libc's functions that are one system call each, with the same arguments.
#include <sys/syscall.h>

#include <tuple>

#include "base/syscall.h"
#include "preload/interception.h"
#include "preload/next.h"
#include "preload/process/call.h"
#include "preload/process_calls.h"

namespace g1gc::preload {
namespace {

std::optional<long> make_call(const Call& call) {
  if (call.number == SYS_execve || call.number == SYS_execveat) return make_exec_call(call);
  for (const auto family :
       {make_memory_call, make_lending_call, make_privilege_call, make_fork_call}) {
    if (const std::optional<long> result = family(call)) return result;
  }
  return std::nullopt;
}

template <class Result>
G1GC_NOINLINE long wrap(void* next, long number, const Call::Arguments& arguments) {
  const auto route = [next](const Call::Arguments& actual) {
    return from_libc(std::apply(reinterpret_cast<Result (*)(...)>(next), actual));
  };
  const Call call{number, arguments, route};
  const std::optional<long> made = make_call(call);
  return set_errno_from(made ? *made : call.perform());
}

}  // namespace

std::optional<long> make_process_call(long number, const std::array<long, 6>& arguments) {
  const auto route = [number](const Call::Arguments& actual) {
    return std::apply([&](auto... words) { return sys::call_unchecked(number, words...); }, actual);
  };
  return make_call({number, arguments, route});
}

#define G1GC_WRAP_AS(name, call, Result) \
  G1GC_DEFINE_WITH_WORDS(name, wrap<Result>(next<#name>(), SYS_##call, arguments))
#define G1GC_WRAP(name) G1GC_WRAP_AS(name, name, int)

G1GC_WRAP_AS(mmap, mmap, long)
G1GC_WRAP_AS(mmap64, mmap, long)
G1GC_WRAP_AS(mremap, mremap, long)
G1GC_WRAP_AS(shmat, shmat, long)
G1GC_WRAP(munmap)
G1GC_WRAP(mprotect)
G1GC_WRAP(pkey_mprotect)
G1GC_WRAP(madvise)
G1GC_WRAP(mlock)
G1GC_WRAP(mlock2)

G1GC_WRAP(epoll_ctl)
G1GC_WRAP(mq_notify)

G1GC_WRAP(setuid)
G1GC_WRAP(setgid)
G1GC_WRAP(setreuid)
G1GC_WRAP(setregid)
G1GC_WRAP(setresuid)
G1GC_WRAP(setresgid)
G1GC_WRAP(setgroups)
G1GC_WRAP(capset)
G1GC_WRAP(prctl)
G1GC_WRAP(chroot)
G1GC_WRAP(unshare)
G1GC_WRAP(setns)

G1GC_WRAP(execve)
G1GC_WRAP(execveat)
G1GC_WRAP_AS(execv, execve, int)
G1GC_WRAP_AS(execvp, execve, int)
G1GC_WRAP_AS(execvpe, execve, int)
G1GC_WRAP_AS(fexecve, execve, int)

}  // namespace g1gc::preload
