#include "base/check.h"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/service_thread.h"
#include "base/syscall.h"

namespace g1gc {
namespace {

iovec part(std::string_view text) { return {const_cast<char*>(text.data()), text.size()}; }

}  // namespace

void print_diagnostic(std::string_view message) {
  const ProgramDescriptor error_output(STDERR_FILENO);
  const std::array parts{part("g1gc: "), part(message), part("\n")};
  sys::call(SYS_writev, error_output.get(), parts.data(), parts.size());
}

void die(std::string_view message) {
  print_diagnostic(message);
  const std::array<uint64_t, 4> default_action{};
  const uint64_t abort_only = uint64_t{1} << (SIGABRT - 1);
  sys::call(SYS_rt_sigaction, SIGABRT, &default_action, nullptr, sizeof abort_only);
  sys::call(SYS_rt_sigprocmask, SIG_UNBLOCK, &abort_only, nullptr, sizeof abort_only);
  sys::call(SYS_tkill, sys::call(SYS_gettid), SIGABRT);
  __builtin_trap();
}

}  // namespace g1gc
