#include "base/options.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <vector>

#include "base/option_table.h"

namespace g1gc {
namespace {

using testing::HasSubstr;

struct Reading {
  Options settings;
  std::string complaints;
};

Reading read(std::vector<const char*> environment, std::string_view program = "/usr/bin/app") {
  environment.push_back(nullptr);
  testing::internal::CaptureStderr();
  const Options settings = read_options(environment.data(), {&program, 1});
  return {settings, testing::internal::GetCapturedStderr()};
}

Options accepted(const char* entry) {
  const Reading reading = read({entry});
  EXPECT_EQ(reading.complaints, "");
  return reading.settings;
}

TEST(Options, TakeSizesAsPeopleTypeThem) {
  EXPECT_EQ(accepted("G1GC_GRACE=512m").grace_bytes, 512 * kMiB);
  EXPECT_EQ(accepted("G1GC_GRACE=1.5G").grace_bytes, 1536 * kMiB);
  EXPECT_EQ(accepted("G1GC_GRACE=2GiB").grace_bytes, 2 * kGiB);
  EXPECT_EQ(accepted("G1GC_GRACE= 64 MB ").grace_bytes, 64 * kMiB);
  EXPECT_EQ(accepted("G1GC_GRACE=.5Ki").grace_bytes, 512);
  EXPECT_EQ(accepted("G1GC_GRACE=0").grace_bytes, 0);
  EXPECT_EQ(accepted("G1GC_HEAP_LIMIT=None").heap_limit_bytes, 0);
}

TEST(Options, TakeUnitsOfTimeAndPercent) {
  EXPECT_EQ(accepted("G1GC_PAUSE_MS=0.5").pause_ms, 0.5);
  EXPECT_EQ(accepted("G1GC_PAUSE_MS=10ms").pause_ms, 10);
  EXPECT_EQ(accepted("G1GC_PERIOD_S=2 min").period_s, 120);
  EXPECT_EQ(accepted("G1GC_GROWTH=80%").growth_percent, 80);
}

TEST(Options, TakeWordsInAnyCase) {
  EXPECT_EQ(accepted("G1GC_COLLECTOR= CMS").collector, CollectorKind::kCms);
  EXPECT_EQ(accepted("G1GC_BARRIER=userfaultfd").barrier, BarrierKind::kUffd);
  for (const char* entry :
       {"G1GC_VERIFY=on", "G1GC_VERIFY=1", "G1GC_VERIFY=True", "G1GC_VERIFY=YES"}) {
    EXPECT_TRUE(accepted(entry).verify) << entry;
  }
  EXPECT_FALSE(accepted("G1GC_VERIFY=no").verify);
}

TEST(Options, KeepTheCaseOfPaths) {
  EXPECT_EQ(accepted("G1GC_LOG= /tmp/A=b %p.log\n").log_path, "/tmp/A=b %p.log");
}

TEST(Options, TreatAnEmptyValueAsUnset) {
  EXPECT_EQ(accepted("G1GC_MODE= ").mode, Mode::kCollect);
  EXPECT_EQ(accepted("G1GC_PAUSE_MS=").pause_ms, Options().pause_ms);
}

TEST(Options, NameABadValueAndKeepTheDefault) {
  const Reading reading = read({"G1GC_GRACE=lots", "G1GC_THREADS=3"});
  EXPECT_EQ(reading.complaints,
            "g1gc: bad value \"lots\" for G1GC_GRACE; expected a size such as 512m; using 32m\n");
  EXPECT_EQ(reading.settings.grace_bytes, Options().grace_bytes);
  EXPECT_EQ(reading.settings.threads, 3);
}

TEST(Options, RefuseEachBadValueInOneLine) {
  for (const char* entry :
       {"G1GC_GRACE=-1", "G1GC_GRACE=1.2.3m", "G1GC_GRACE=.", "G1GC_GRACE=m", "G1GC_GRACE=1e9",
        "G1GC_GRACE=99999999999999999999999g", "G1GC_HEAP_LIMIT=512", "G1GC_PAUSE_MS=0",
        "G1GC_PAUSE_MS=nan", "G1GC_IHOP=101", "G1GC_THREADS=1.5", "G1GC_VERIFY=o\nn"}) {
    EXPECT_THAT(read({entry}).complaints, testing::MatchesRegex("g1gc: bad value[^\n]*\n"))
        << entry;
  }
}

TEST(Options, AuditWhenTheModeIsBad) {
  const Reading reading = read({"G1GC_MODE=of"});
  EXPECT_THAT(reading.complaints, HasSubstr("expected collect, audit or off; using audit"));
  EXPECT_EQ(reading.settings.mode, Mode::kAudit);
}

TEST(Options, ListTheKnownNamesForAnUnknownOne) {
  const std::string complaints = read({"G1GC_PAUSE=5", "G1GCX=1", "PATH=/bin"}).complaints;
  EXPECT_THAT(complaints, testing::MatchesRegex("g1gc: unknown option G1GC_PAUSE;[^\n]*\n"));
  for (const Option& option : option_table()) {
    EXPECT_EQ(complaints.find(option.name) == std::string::npos, option.help.empty());
  }
}

TEST(Options, AcceptEachDefaultAsItIsPrinted) {
  for (const Option& option : option_table()) {
    if (option.text != nullptr) continue;
    FixedText<64> printed;
    describe_setting(option, Options(), printed);
    Options settings;
    option.number.set(settings, option.number.get(settings) == 0 ? 1 : 0);
    ASSERT_TRUE(parse_option(option, printed.view(), settings)) << option.name;
    EXPECT_EQ(option.number.get(settings), option.number.get(Options())) << option.name;
  }
}

TEST(Options, ExcludeProgramsByNameOrPath) {
  const auto settings = [](std::string_view program) {
    return read({"G1GC_EXCLUDE=sh, python3*,,/opt/*/bin/*d", "G1GC_LOG=stderr"}, program).settings;
  };
  for (const char* program : {"sh", "/bin/sh", "/usr/bin/python3.11", "/opt/x/bin/httpd"}) {
    EXPECT_EQ(settings(program).mode, Mode::kOff) << program;
    EXPECT_EQ(settings(program).log_path, "") << program;
  }
  for (const char* program : {"bash", "/sh/app", "/opt/x/bin/tool", ""}) {
    EXPECT_EQ(settings(program).mode, Mode::kCollect) << program;
  }
}

// Death tests of this style run in a fresh process, which has not read its options yet.
class FirstUse : public testing::Test {
 protected:
  void SetUp() override {
    testing::FLAGS_gtest_death_test_style = "threadsafe";
    setenv("G1GC_STATS", "stats.json", 1);
  }
  void TearDown() override { unsetenv("G1GC_STATS"); }

  static void exit_with_verdict() { _exit(options().stats_path == "stats.json" ? 0 : 1); }
};

TEST_F(FirstUse, MayComeBeforeEnvironIsSet) {
  EXPECT_EXIT((environ = nullptr, exit_with_verdict()), testing::ExitedWithCode(0), "");
}

TEST_F(FirstUse, CopiesPathsOutOfTheEnvironment) {
  EXPECT_EXIT((options(), std::memset(getenv("G1GC_STATS"), 'x', 5), exit_with_verdict()),
              testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace g1gc
