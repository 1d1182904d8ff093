#include "base/machine.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace g1gc {
namespace {

class Machine : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& text) {
    const std::filesystem::path path = root_ + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  void join_v2() {
    write("/proc/thread-self/cgroup", "0::/slice/app\n");
    write("/proc/thread-self/mountinfo",
          "1 0 0:1 / / rw - overlay overlay lowerdir=" + std::string(10'000, 'x') +
              "\n2 1 0:2 / /cg\\040two rw shared:4 - cgroup2 cgroup2 rw\n");
  }

  // As in a container with no cgroup namespace, where only its own subtree is mounted.
  void join_v1() {
    write("/proc/thread-self/cgroup", "4:cpuset:/\n3:cpu,cpuacct:/box\n2:memory:/box\n0::/\n");
    write("/proc/thread-self/mountinfo",
          "1 0 0:1 /box /cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
          "2 0 0:2 /box /memory rw - cgroup cgroup rw,memory\n"
          "3 0 0:2 /bo /other rw - cgroup cgroup rw,memory\n"
          "4 0 0:3 / /unified rw - cgroup2 cgroup2 rw\n");
  }

  static size_t affinity() {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    return CPU_COUNT(&cpus);
  }

  std::string root_ = testing::TempDir() + "g1gc-XXXXXX";
};

TEST_F(Machine, HasNoLimitWithoutProc) {
  EXPECT_EQ(machine::usable_cpus(root_), affinity());
  EXPECT_EQ(machine::memory_limit(root_).limit_bytes, 0);
}

TEST_F(Machine, RoundsUpTheCpuLimitOfAnAncestor) {
  join_v2();
  write("/cg two/slice/app/cpu.max", "max 100000\n");
  EXPECT_EQ(machine::usable_cpus(root_), affinity());
  write("/cg two/slice/cpu.max", "150000 100000\n");
  EXPECT_EQ(machine::usable_cpus(root_), std::min<size_t>(affinity(), 2));
  write("/cg two/cpu.max", "100000 100000\n");
  EXPECT_EQ(machine::usable_cpus(root_), 1);
}

TEST_F(Machine, FindsTheGroupWithLeastRoom) {
  join_v2();
  write("/cg two/slice/app/memory.max", "max\n");
  EXPECT_EQ(machine::memory_limit(root_).limit_bytes, 0);
  write("/cg two/slice/app/memory.high", "1000\n");
  write("/cg two/slice/app/memory.current", "700\n");
  write("/cg two/slice/app/memory.stat", "anon 400\ninactive_file 200\nactive_file 100\n");
  write("/cg two/slice/memory.max", "5000\n");
  EXPECT_EQ(machine::memory_limit(root_).limit_bytes, 1000);
  EXPECT_EQ(machine::memory_limit(root_).used_bytes, 500);
  write("/cg two/slice/memory.current", "4900\n");
  EXPECT_EQ(machine::memory_limit(root_).limit_bytes, 5000);
}

TEST_F(Machine, ReadsVersion1) {
  join_v1();
  write("/cpu/cpu.cfs_quota_us", "-1\n");
  write("/cpu/cpu.cfs_period_us", "100000\n");
  write("/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(machine::usable_cpus(root_), affinity());
  EXPECT_EQ(machine::memory_limit(root_).limit_bytes, 0);
  write("/cpu/cpu.cfs_quota_us", "50000\n");
  write("/memory/memory.limit_in_bytes", "4096\n");
  write("/memory/memory.usage_in_bytes", "1024\n");
  EXPECT_EQ(machine::usable_cpus(root_), 1);
  EXPECT_EQ(machine::memory_limit(root_).limit_bytes, 4096);
  EXPECT_EQ(machine::memory_limit(root_).used_bytes, 1024);
}

}  // namespace
}  // namespace g1gc
