#include "scanner/world.h"

#include <gtest/gtest.h>
#include <poll.h>
#include <unistd.h>

#include <cstring>
#include <functional>
#include <thread>
#include <vector>

#include "base/no_stop.h"
#include "base/signals.h"
#include "scanner/blocking.h"
#include "scanner/signal_actions.h"
#include "scanner/stop_signal.h"
#include "tests/unit/scanner/coordinator.h"

namespace g1gc::scanner {
namespace {

void nap(int64_t ns = 2 * kNsPerMs) {
  const timespec time = to_timespec(ns);
  sys::call(SYS_nanosleep, &time, nullptr);
}

// A busy machine can make one stop time out.
bool stop_eventually() {
  for (int tries = 0; tries < 100; ++tries) {
    if (stop_world()) return true;
    nap();
  }
  return false;
}

void in_pause(FunctionRef<void()> task) {
  on_coordinator([&] {
    G1GC_CHECK(stop_eventually());
    task();
    resume_world();
  });
}

bool can_stop() {
  bool stopped = false;
  on_coordinator([&] {
    stopped = stop_world();
    if (stopped) resume_world();
  });
  return stopped;
}

// Repeats `step` on a thread of its own.
class Looper {
 public:
  explicit Looper(const std::function<void()>& step)
      : thread_([this, step](const std::stop_token& token) {
          for (; !token.stop_requested(); ++rounds) step();
        }) {
    while (rounds == 0) nap();
  }

  std::atomic<uint64_t> rounds{0};

 private:
  std::jthread thread_;
};

TEST(World, NoThreadAdvancesDuringAPause) {
  const Looper spinning([] {});
  const Looper blocking([] { run_blocked([] { return sys::call(SYS_sched_yield); }); });
  const Looper spawning([] { std::thread([] {}).join(); });
  for (int round = 0; round < 50; ++round) {
    uint64_t advance = 0;
    in_pause([&] {
      const uint64_t before = spinning.rounds + blocking.rounds + spawning.rounds;
      nap(200 * kNsPerUs);
      advance = spinning.rounds + blocking.rounds + spawning.rounds - before;
    });
    ASSERT_EQ(advance, 0);
  }
}

TEST(World, ShowsVectorRegisters) {
  constexpr uint64_t kHalf = 0x1234'5678'9abc'def0 / 2;
  std::atomic<int> step = 0;
  std::jthread holder([&] {
    uint64_t value = kHalf;
    asm volatile(
        "movq %1, %%xmm9; paddq %%xmm9, %%xmm9; movl $1, %0\n"
        "1: pause; cmpl $2, %0; jne 1b"
        : "+m"(step), "+r"(value)::"xmm9", "cc");
  });
  while (step == 0) nap();
  int holders = 0;
  in_pause([&] {
    const uint64_t wanted = 2 * kHalf;
    for (const StoppedThread& thread : stopped_threads()) {
      const Range saved = thread.registers;
      holders += memmem(pointer_to(saved.begin), saved.bytes(), &wanted, sizeof wanted) ? 1 : 0;
    }
  });
  step = 2;
  EXPECT_GE(holders, 1);
}

TEST(World, DefersAStopToTheEndOfANoStop) {
  std::atomic<bool> inside = false;
  const Looper looper([&] {
    const NoStop section;
    inside = true;
    for (int spin = 0; spin < 1000; ++spin) __builtin_ia32_pause();
    inside = false;
  });
  for (int round = 0; round < 50; ++round) {
    bool caught_inside = false;
    in_pause([&] { caught_inside = inside; });
    ASSERT_FALSE(caught_inside);
  }
}

TEST(World, GivesUpOnAThreadThatCannotAnswerAndRecovers) {
  std::atomic<int> how = SIG_BLOCK;
  const Looper deaf([&] { change_signal_mask(how, signal_bit(kStopSignal)); });
  EXPECT_FALSE(can_stop());
  EXPECT_FALSE(can_stop());
  how = SIG_UNBLOCK;
  size_t count = 0;
  in_pause([&] { count = stopped_threads().size(); });
  EXPECT_EQ(count, 2);
}

TEST(World, NeedsNoSignalForBlockedThreads) {
  Futex released{0};
  std::vector<std::jthread> idle(100);
  for (std::jthread& thread : idle) {
    thread = std::jthread([&] {
      while (released == 0) wait_as_stopped(released, 0);
    });
  }
  sys::refuse(SYS_rt_tgsigqueueinfo, EAGAIN);
  size_t count = 0;
  in_pause([&] { count = stopped_threads().size(); });
  sys::refuse(SYS_rt_tgsigqueueinfo, 0);
  released = 1;
  futex_wake(released);
  EXPECT_EQ(count, idle.size() + 1);
}

TEST(World, FinishesWaitsThatNoWrapperSaw) {
  std::atomic<int> failures = 0;
  const Looper sleeper([&] { failures += usleep(20'000) != 0 ? 1 : 0; });
  const Looper poller([&] { failures += poll(nullptr, 0, 20) != 0 ? 1 : 0; });
  while (sleeper.rounds < 4 || poller.rounds < 4) in_pause([] {});
  EXPECT_EQ(failures, 0);
}

TEST(World, HoldsABlockedThreadsHandlerBackUntilThePauseEnds) {
  static Futex handled{0};
  const SignalAction action = SignalAction::of([](int, siginfo_t*, void*) { handled = 1; }, 0, 0);
  ASSERT_EQ(exchange_program_action(SIGUSR1, &action, nullptr), 0);
  const pid_t waiter = gettid();
  uint32_t handled_in_pause = 0;
  in_pause([&] {
    sys::call(SYS_tkill, waiter, SIGUSR1);
    nap(10 * kNsPerMs);
    handled_in_pause = handled;
  });
  EXPECT_EQ(handled_in_pause, 0);
  EXPECT_EQ(handled, 1);
}

}  // namespace
}  // namespace g1gc::scanner
