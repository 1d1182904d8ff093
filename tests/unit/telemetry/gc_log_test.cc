#include "telemetry/gc_log.h"

#include <gmock/gmock.h>

#include <sstream>
#include <string>

#include "base/clock.h"
#include "base/range.h"

namespace g1gc::telemetry {
namespace {

using testing::HasSubstr;

Pause pause_of(PauseKind kind, Cause cause = Cause::kGrowth) {
  Pause pause{.id = 7, .kind = kind, .cause = cause, .before = {}, .after = {}};
  pause.start_ns = kNsPerSecond;
  pause.end_ns = pause.start_ns + 3120 * kNsPerUs;
  pause.user_ns = 10 * kNsPerMs;
  pause.before = {.eden_bytes = 20 * kMiB, .old_bytes = 4 * kMiB};
  pause.after = {.old_bytes = 4 * kMiB, .committed_bytes = 256 * kMiB};
  return pause;
}

Cycle cycle_at(CyclePhase phase, int64_t ms) {
  return {8, phase, 0, ms * kNsPerMs, pause_of(PauseKind::kYoung).after, 15 * kMiB, 0};
}

// The lines that readers of JVM logs attend to.
template <class... Events>
std::string jvm_lines(CollectorKind collector, const Events&... events) {
  FixedText<8 * kKiB> text;
  GcLog log(collector, 0);
  log.write_header(text);
  (log.write(text, events), ...);
  std::istringstream lines(text.c_str());
  std::string kept;
  for (std::string line; std::getline(lines, line);) {
    if (line.find("][g1gc,") == std::string::npos) kept += line + '\n';
  }
  return kept;
}

TEST(GcLog, YoungPauseOfG1) {
  EXPECT_EQ(jvm_lines(CollectorKind::kG1, pause_of(PauseKind::kYoung)),
            R"([0.000s][info][gc] Using G1
[0.000s][info][gc,init] Heap Region Size: 2M
[1.000s][info][gc,start] GC(7) Pause Young (Normal) (G1 Evacuation Pause)
[1.003s][info][gc] GC(7) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(256M) 3.120ms
[1.003s][info][gc,cpu] GC(7) User=0.01s Sys=0.00s Real=0.00s
)");
}

TEST(GcLog, TitlesOfPauses) {
  using enum PauseKind;
  const auto g1 = [](const Pause& pause) { return jvm_lines(CollectorKind::kG1, pause); };
  EXPECT_THAT(g1(pause_of(kConcurrentStart)), HasSubstr("Young (Concurrent Start) (G1 Evac"));
  EXPECT_THAT(g1(pause_of(kMixed)), HasSubstr("Pause Young (Mixed) (G1 Evacuation Pause) 24M"));
  EXPECT_THAT(g1(pause_of(kRemark)), HasSubstr("Pause Remark 24M->4M(256M) 3.120ms"));
  EXPECT_THAT(g1(pause_of(kFull, Cause::kRequest)), HasSubstr("Pause Full (System.gc()) 24M"));
  EXPECT_THAT(g1(pause_of(kFull, Cause::kLimit)), HasSubstr("Pause Full (Allocation Failure) 24M"));
  EXPECT_THAT(jvm_lines(CollectorKind::kCms, pause_of(kConcurrentStart)),
              HasSubstr("Pause Initial Mark 24M"));
}

TEST(GcLog, ClassicCollectorsNameTheirGenerations) {
  const Pause young = pause_of(PauseKind::kYoung);
  EXPECT_EQ(jvm_lines(CollectorKind::kSerial, young), R"([0.000s][info][gc] Using Serial
[1.000s][info][gc,start] GC(7) Pause Young (Allocation Failure)
[1.003s][info][gc,heap] GC(7) DefNew: 20480K->0K(20480K)
[1.003s][info][gc,heap] GC(7) Tenured: 4096K->4096K(241664K)
[1.003s][info][gc] GC(7) Pause Young (Allocation Failure) 24M->4M(256M) 3.120ms
[1.003s][info][gc,cpu] GC(7) User=0.01s Sys=0.00s Real=0.00s
)");
  EXPECT_THAT(jvm_lines(CollectorKind::kParallel, young), HasSubstr("GC(7) PSYoungGen: "));
  EXPECT_THAT(jvm_lines(CollectorKind::kCms, young), HasSubstr("GC(7) ParNew: "));
}

TEST(GcLog, ConcurrentCycles) {
  const auto lines = [](CollectorKind collector) {
    return jvm_lines(collector, cycle_at(CyclePhase::kStarted, 0),
                     cycle_at(CyclePhase::kMarked, 47), cycle_at(CyclePhase::kSwept, 58));
  };
  EXPECT_THAT(lines(CollectorKind::kG1), HasSubstr(R"([0.000s][info][gc] GC(8) Concurrent Mark Cycle
[0.000s][info][gc,marking] GC(8) Concurrent Mark
[0.047s][info][gc,marking] GC(8) Concurrent Mark 47.000ms
[0.058s][info][gc,start] GC(8) Pause Cleanup
[0.058s][info][gc] GC(8) Pause Cleanup 19M->4M(256M) 0.000ms
[0.058s][info][gc,cpu] GC(8) User=0.00s Sys=0.00s Real=0.00s
[0.058s][info][gc] GC(8) Concurrent Mark Cycle 58.000ms
)"));
  EXPECT_EQ(lines(CollectorKind::kCms), R"([0.000s][info][gc] Using Concurrent Mark Sweep
[0.000s][info][gc] GC(8) Concurrent Mark
[0.047s][info][gc] GC(8) Concurrent Mark 47.000ms
[0.058s][info][gc] GC(8) Concurrent Sweep
[0.058s][info][gc] GC(8) Concurrent Sweep 11.000ms
)");
}

TEST(GcLog, AReasonStaysOnItsLine) {
  FixedText<256> text;
  GcLog(CollectorKind::kG1, 0).write_note(text, "skipped", "a\n[gc] b", 0);
  EXPECT_EQ(text.view(), "[0.000s][info][g1gc,safety] skipped: a\\x0a[gc] b\n");
}

}  // namespace
}  // namespace g1gc::telemetry
