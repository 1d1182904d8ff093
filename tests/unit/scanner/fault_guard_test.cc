#include "scanner/fault_guard.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/signals.h"
#include "scanner/signal_actions.h"
#include "tests/unit/scanner/coordinator.h"

namespace g1gc::scanner {
namespace {

char* unreadable_page() {
  return static_cast<char*>(mmap(nullptr, kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0));
}

void touch(const char* address) { asm volatile("cmpb $0, %0" : : "m"(*address) : "cc", "memory"); }

bool can_read(const char* address) {
  return run_guarded([&] { touch(address); });
}

TEST(FaultGuard, AbandonsOnlyTheReadsThatFault) {
  const char* forbidden = unreadable_page();
  const auto* past_end = static_cast<char*>(
      mmap(nullptr, kPageBytes, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0));
  ASSERT_TRUE(install_fault_handlers());
  std::array<bool, 4> results{};
  on_coordinator([&] {
    results = {can_read(forbidden), can_read("text"), can_read(past_end),
               run_guarded([&] { static_cast<void>(can_read(forbidden)); })};
  });
  EXPECT_EQ(results, (std::array{false, true, false, true}));
}

TEST(FaultGuard, LeavesTheDefaultActionFatal) {
  ASSERT_TRUE(install_fault_handlers());
  EXPECT_EXIT(touch(unreadable_page()), testing::KilledBySignal(SIGSEGV), "");
  EXPECT_EXIT(raise(SIGBUS), testing::KilledBySignal(SIGBUS), "");
}

TEST(FaultGuard, RunsAOneShotHandlerOnceAndShowsOnlyThat) {
  const SignalAction::Handler open_page = [](int, siginfo_t* info, void*) {
    mprotect(info->si_addr, kPageBytes, PROT_READ);
  };
  const SignalAction action = SignalAction::of(open_page, SA_SIGINFO | SA_RESETHAND, 0);
  ASSERT_EQ(exchange_program_action(SIGSEGV, &action, nullptr), 0);
  ASSERT_TRUE(install_fault_handlers());
  SignalAction shown;
  exchange_program_action(SIGSEGV, nullptr, &shown);
  EXPECT_EQ(shown.handler, open_page);
  touch(unreadable_page());
  exchange_program_action(SIGSEGV, nullptr, &shown);
  EXPECT_EQ(shown.handler, nullptr);
}

TEST(FaultGuard, LeavesASentSignalPendingForTheProgram) {
  const char* forbidden = unreadable_page();
  ASSERT_TRUE(install_fault_handlers());
  const SignalMask wanted = signal_bit(SIGSEGV);
  change_signal_mask(SIG_BLOCK, wanted);
  bool readable = true;
  on_coordinator([&] {
    sys::call(SYS_kill, sys::call(SYS_getpid), SIGSEGV);
    readable = can_read(forbidden);
  });
  EXPECT_FALSE(readable);
  siginfo_t info{};
  const timespec at_once{};
  EXPECT_EQ(sys::call(SYS_rt_sigtimedwait, &wanted, &info, &at_once, sizeof wanted), SIGSEGV);
  EXPECT_EQ(info.si_pid, getpid());
  change_signal_mask(SIG_UNBLOCK, wanted);
}

}  // namespace
}  // namespace g1gc::scanner
