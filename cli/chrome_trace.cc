#include <fmt/core.h>

#include "cli/recording.h"

namespace g1gc::cli {
namespace {

enum Track : int { kPauses = 1, kCycles = 2 };

// An event at a time, since the tree of all would take a gigabyte for a long run.
class Trace {
 public:
  explicit Trace(int pid) : pid_(pid) {}

  void name(const char* what, Track track, const std::string& name) {
    add({{"ph", "M"}, {"name", what}, {"args", {{"name", name}}}}, track, 0);
  }

  void slice(const std::string& name, Track track, double start_ms, double ms, const Json& facts) {
    add({{"ph", "X"}, {"cat", "gc"}, {"name", name}, {"dur", ms * 1000}, {"args", facts}}, track,
        start_ms);
  }

  void instant(const std::string& name, double time_ms) {
    add({{"ph", "i"}, {"name", name}}, kPauses, time_ms);
  }

  // Viewers stack the parts, so the committed size is not among them.
  void heap(const HeapSizes& sizes, double time_ms) {
    Json parts;
    for (size_t part = 0; part + 1 < sizes.size(); ++part) parts[kHeapParts[part]] = sizes[part];
    add({{"ph", "C"}, {"name", "heap"}, {"args", parts}}, kPauses, time_ms);
  }

  std::string text() const { return "{\"traceEvents\":[\n" + events_ + "\n]}\n"; }

 private:
  void add(Json event, Track track, double time_ms) {
    event["pid"] = pid_;
    event["tid"] = track;
    event["ts"] = time_ms * 1000;
    events_ += (events_.empty() ? "" : ",\n") + to_text(event);
  }

  int pid_;
  std::string events_;
};

}  // namespace

std::string to_chrome_trace(const Recording& recording) {
  Trace trace(recording.pid);
  trace.name("process_name", kPauses, recording.program);
  trace.name("thread_name", kPauses, "pauses");
  trace.name("thread_name", kCycles, "concurrent cycles");
  for (const Recording::Pause& pause : recording.pauses) {
    Json facts{{"id", pause.id}, {"cause", pause.cause}, {"reclaimed", pause.reclaimed_bytes}};
    for (size_t phase = 0; phase < kPausePhases.size(); ++phase) {
      facts[fmt::format("{}_ms", kPausePhases[phase])] = pause.phases_ms[phase];
    }
    trace.slice(pause.kind, kPauses, pause.start_ms, pause.ms, facts);
    trace.heap(pause.before, pause.start_ms);
    trace.heap(pause.after, pause.start_ms + pause.ms);
  }
  for (const Recording::Cycle& cycle : recording.cycles) {
    trace.slice(cycle.aborted ? "aborted cycle" : "cycle", kCycles, cycle.start_ms, cycle.ms,
                {{"id", cycle.id}, {"reclaimed", cycle.reclaimed_bytes}});
    if (!cycle.aborted) trace.heap(cycle.after, cycle.start_ms + cycle.ms);
  }
  for (const Recording::Note& note : recording.notes) trace.instant(note.text, note.time_ms);
  return trace.text();
}

}  // namespace g1gc::cli
