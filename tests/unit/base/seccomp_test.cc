#include "base/seccomp.h"

#include <gtest/gtest.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <vector>

#include "base/seccomp_filter.h"
#include "base/syscall.h"

namespace g1gc {
namespace {

using Filter = std::vector<sock_filter>;

constexpr sock_filter kAllow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
constexpr sock_filter kKill = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);

Filter denying(std::initializer_list<uint32_t> numbers, sock_filter action = kKill) {
  Filter filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const uint32_t number : numbers) {
    filter.insert(filter.end(), {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1), action});
  }
  filter.push_back(kAllow);
  return filter;
}

TEST(SeccompFilter, TellsAllowingFromFailingAndPunishing) {
  EXPECT_EQ(judge(denying({SYS_mincore}), {SYS_read}), Verdict::kAllowed);
  EXPECT_EQ(judge(denying({SYS_mincore}), {SYS_mincore}), Verdict::kPunished);
  const sock_filter fail = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM);
  EXPECT_EQ(judge(denying({SYS_mincore}, fail), {SYS_mincore}), Verdict::kFails);
}

TEST(SeccompFilter, FollowsBothWaysOnAnUnknownArgument) {
  const Filter filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[1])),
                      BPF_STMT(BPF_ST, 3),
                      BPF_STMT(BPF_LD | BPF_MEM, 3),
                      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 4),
                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
                      kAllow,
                      kKill};
  EXPECT_EQ(judge(filter, {SYS_read, {std::nullopt, 3}}), Verdict::kAllowed);
  EXPECT_EQ(judge(filter, {SYS_read, {std::nullopt, 7}}), Verdict::kPunished);
  EXPECT_EQ(judge(filter, {SYS_read}), Verdict::kPunished);
}

TEST(SeccompFilter, DoubtsAFilterThatRunsOffItsEnd) {
  EXPECT_EQ(judge(Filter{BPF_STMT(BPF_JMP | BPF_JA, 100), kAllow}, {SYS_read}), Verdict::kPunished);
}

TEST(Seccomp, CollectionNeedsOnlyOrdinaryCalls) {
  EXPECT_TRUE(permits_collection(denying({SYS_userfaultfd, SYS_ioctl, SYS_mincore})));
  EXPECT_FALSE(permits_collection(denying({SYS_openat})));
}

TEST(Seccomp, RefusesWhatAnInheritedFilterWouldKill) {
  Filter filter = denying({SYS_userfaultfd, SYS_mincore});
  const sock_fprog program{static_cast<uint16_t>(filter.size()), filter.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
  vet_system_calls();
  EXPECT_EQ(sys::call(SYS_userfaultfd, 0), -EPERM);
  EXPECT_TRUE(sys::refused(SYS_mincore));
  EXPECT_FALSE(sys::refused(SYS_close_range));
}

}  // namespace
}  // namespace g1gc
