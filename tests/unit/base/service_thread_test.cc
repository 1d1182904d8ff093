#include "base/service_thread.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include "base/check.h"
#include "base/compiler.h"
#include "base/function_ref.h"

namespace g1gc {
namespace {

bool run_on_service_thread(FunctionRef<void()> task) {
  static ServiceThread thread;
  const bool started =
      thread.start([](void* pointer) { (*static_cast<FunctionRef<void()>*>(pointer))(); }, &task);
  thread.join();
  return started;
}

TEST(ServiceThread, IsKnownToUsAndNotToLibc) {
  const char was_single_threaded = __libc_single_threaded;
  bool known = false;
  ASSERT_TRUE(run_on_service_thread([&] {
    known = ServiceThread::is_current() &&
            ServiceThread::owns(static_cast<pid_t>(sys::call(SYS_gettid)));
  }));
  EXPECT_TRUE(known);
  EXPECT_FALSE(ServiceThread::is_current());
  EXPECT_EQ(__libc_single_threaded, was_single_threaded);
}

TEST(ServiceThread, StartsEachTimeWithFreshThreadLocals) {
  static G1GC_THREAD_LOCAL volatile int number = 7;
  for (int round = 0; round < 2; ++round) {
    int seen = 0;
    ASSERT_TRUE(run_on_service_thread([&] {
      seen = number;
      number = 8;
    }));
    EXPECT_EQ(seen, 7);
  }
}

TEST(ServiceThread, HasDescriptorsOfItsOwnAndStillReachesStderr) {
  long flags = 0;
  testing::internal::CaptureStderr();
  const bool ran = run_on_service_thread([&] {
    flags = sys::call(SYS_fcntl, STDERR_FILENO, F_GETFD);
    print_diagnostic("hello");
  });
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "g1gc: hello\n");
  EXPECT_TRUE(ran);
  EXPECT_EQ(flags, -EBADF);
}

TEST(ServiceThread, DoesNotRunWhenACallIsRefused) {
  for (const long call : {SYS_clone, SYS_close_range, SYS_rt_sigprocmask}) {
    bool ran = false;
    sys::refuse(call, EPERM);
    EXPECT_FALSE(run_on_service_thread([&] { ran = true; })) << call;
    sys::refuse(call, 0);
    EXPECT_FALSE(ran) << call;
  }
}

}  // namespace
}  // namespace g1gc
