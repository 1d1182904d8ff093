#include "telemetry/output_file.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

namespace g1gc::telemetry {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

class OutputFileTest : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directory(folder_);
    fs::current_path(folder_);
  }

  void TearDown() override {
    fs::current_path("/");
    fs::remove_all(folder_);
  }

  Files files() const {
    Files found;
    for (const fs::path& file : fs::directory_iterator(folder_)) {
      std::getline(std::ifstream(file), found[file.filename()], '\0');
    }
    return found;
  }

  const std::string pid_ = std::to_string(getpid());
  const fs::path folder_ = fs::temp_directory_path() / ("g1gc 100%p " + pid_);
};

TEST_F(OutputFileTest, EmptiesOnceAndThenAppendsWhereverTheProgramGoes) {
  std::ofstream("out") << "an earlier run";
  OutputFile file("VAR", "out", "app");
  fs::current_path("/");
  file.append("one ");
  file.append("two");
  EXPECT_EQ(files(), (Files{{"out", "one two"}}));
}

TEST_F(OutputFileTest, ExpandsThePattern) {
  OutputFile("VAR", "%e-%p-%%p-%x%", "app").append("text");
  EXPECT_EQ(files(), (Files{{"app-" + pid_ + "-%p-%x%", "text"}}));
}

TEST_F(OutputFileTest, AnotherProcessThanTheOwnerGetsItsOwnName) {
  OutputFile("VAR", "plain%o1", "app").append("one");
  OutputFile("VAR", "%p.own%o1", "app").append("two");
  EXPECT_EQ(files(), (Files{{"plain." + pid_, "one"}, {pid_ + ".own", "two"}}));
}

TEST_F(OutputFileTest, TheOwnerKeepsItsNameAcrossExec) {
  std::string other = "VARIABLE=x";
  std::string ours = "VAR=out";
  std::array<char*, 3> environment{other.data(), ours.data(), nullptr};
  const OutputFile before("VAR", "out", "sh");
  before.bequeath(environment.data());
  EXPECT_STREQ(environment[0], "VARIABLE=x");
  fs::current_path("/");
  OutputFile("VAR", environment[1] + 4, "app").append("text");
  EXPECT_EQ(files(), (Files{{"out", "text"}}));
}

TEST_F(OutputFileTest, WritesWhenTheProgramHasNoDescriptorLeft) {
  rlimit original{};
  getrlimit(RLIMIT_NOFILE, &original);
  const rlimit none{3, original.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  OutputFile("VAR", "out", "app").append("text");
  setrlimit(RLIMIT_NOFILE, &original);
  EXPECT_EQ(files(), (Files{{"out", "text"}}));
}

TEST_F(OutputFileTest, StderrIsNoFile) {
  testing::internal::CaptureStderr();
  OutputFile("VAR", "STDERR%o1", "app").append("text");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "text");
  EXPECT_EQ(files(), Files{});
}

TEST_F(OutputFileTest, ComplainsOnce) {
  OutputFile file("VAR", "missing/out", "app");
  testing::internal::CaptureStderr();
  file.append("one");
  file.append("two");
  EXPECT_EQ(
      testing::internal::GetCapturedStderr(),
      "g1gc: VAR: cannot write " + folder_.string() + "/missing/out: No such file or directory\n");
}

}  // namespace
}  // namespace g1gc::telemetry
