#include "telemetry/gc_log.h"

#include <algorithm>

#include "base/clock.h"
#include "heap/heap.h"
#include "telemetry/names.h"

namespace g1gc::telemetry {
namespace {

Decimal milliseconds(int64_t ns) { return {to_ms(ns), 3}; }
Decimal seconds(int64_t ns, size_t places) { return {to_ms(ns) / 1000, places}; }

// "24M->4M(256M)", in `unit`.
Text& write_change(Text& text, size_t before, size_t after, size_t capacity, size_t unit) {
  const char suffix = unit == kMiB ? 'M' : 'K';
  return text << before / unit << suffix << "->" << after / unit << suffix << '('
              << align_up(std::max({before, after, capacity}), unit) / unit << suffix << ')';
}

size_t young_bytes(const Occupancy& heap) { return heap.eden_bytes + heap.survivor_bytes; }
size_t tenured_bytes(const Occupancy& heap) { return heap.old_bytes + heap.humongous_bytes; }

// Readers reject causes that the JVM does not have.
std::string_view jvm_cause(CollectorKind collector, const Pause& pause) {
  if (pause.cause == Cause::kRequest) return "System.gc()";
  const bool evacuation = collector == CollectorKind::kG1 && pause.kind != PauseKind::kFull;
  return evacuation ? "G1 Evacuation Pause" : "Allocation Failure";
}

}  // namespace

Text& GcLog::line(Text& text, int64_t time_ns, std::string_view tags) const {
  const int64_t uptime_ns = std::max<int64_t>(time_ns - epoch_ns_, 0);
  return text << '[' << seconds(uptime_ns, 3) << "s][info][" << tags << "] ";
}

Text& GcLog::line(Text& text, int64_t time_ns, std::string_view tags, uint64_t id) const {
  return line(text, time_ns, tags) << "GC(" << id << ") ";
}

void GcLog::write_header(Text& text) const {
  line(text, epoch_ns_, "gc") << "Using "
                              << pick(collector_, "G1", "Concurrent Mark Sweep", "Parallel",
                                      "Serial")
                              << '\n';
  if (collector_ != CollectorKind::kG1) return;
  line(text, epoch_ns_, "gc,init") << "Heap Region Size: " << heap::kRegionBytes / kMiB << "M\n";
}

void GcLog::write(Text& text, const Configuration& configuration, int64_t time_ns) const {
  line(text, time_ns, "g1gc,init") << "barrier=" << name_of(configuration.barrier)
                                   << " marking=" << name_of(configuration.marking)
                                   << " workers=" << configuration.workers << '\n';
}

void GcLog::write_note(Text& text, std::string_view what, std::string_view reason,
                       int64_t time_ns) const {
  line(text, time_ns, "g1gc,safety") << what << ": " << Printable{reason} << '\n';
}

void GcLog::write(Text& text, const Pause& pause) {
  const int64_t pause_ns = pause.end_ns - pause.start_ns;
  write_title(line(text, pause.start_ns, "gc,start", pause.id), pause);
  text << '\n';
  write_generations(text, pause);
  write_title(line(text, pause.end_ns, "gc", pause.id), pause);
  write_change(text << ' ', pause.before.used_bytes(), pause.after.used_bytes(),
               pause.after.committed_bytes, kMiB)
      << ' ' << milliseconds(pause_ns) << "ms\n";
  line(text, pause.end_ns, "gc,cpu", pause.id)
      << "User=" << seconds(pause.user_ns, 2) << "s Sys=" << seconds(pause.system_ns, 2)
      << "s Real=" << seconds(pause_ns, 2) << "s\n";
  write_own_facts(text, pause);
  if (pause.kind == PauseKind::kRemark) sweep_start_ns_ = pause.end_ns;
}

void GcLog::write_title(Text& text, const Pause& pause) const {
  const bool g1 = collector_ == CollectorKind::kG1;
  if (pause.kind == PauseKind::kRemark) {
    text << "Pause Remark";
  } else if (pause.kind == PauseKind::kConcurrentStart && !g1) {
    text << "Pause Initial Mark";
  } else {
    const bool full = pause.kind == PauseKind::kFull;
    text << (full ? "Pause Full (" : "Pause Young (");
    if (g1 && !full) text << pick(pause.kind, "Normal", "Concurrent Start", "Mixed") << ") (";
    text << jvm_cause(collector_, pause) << ')';
  }
}

// Readers of the classic collectors' logs take the generations' sizes from these lines.
void GcLog::write_generations(Text& text, const Pause& pause) const {
  if (collector_ == CollectorKind::kG1) return;
  if (pause.kind != PauseKind::kYoung && pause.kind != PauseKind::kFull) return;
  const size_t young_capacity = std::min(young_bytes(pause.before), pause.after.committed_bytes);
  line(text, pause.end_ns, "gc,heap", pause.id)
      << pick(collector_, "", "ParNew: ", "PSYoungGen: ", "DefNew: ");
  write_change(text, young_bytes(pause.before), young_bytes(pause.after), young_capacity, kKiB)
      << '\n';
  line(text, pause.end_ns, "gc,heap", pause.id)
      << pick(collector_, "", "CMS: ", "ParOldGen: ", "Tenured: ");
  write_change(text, tenured_bytes(pause.before), tenured_bytes(pause.after),
               pause.after.committed_bytes - young_capacity, kKiB)
      << '\n';
}

void GcLog::write_own_facts(Text& text, const Pause& pause) const {
  line(text, pause.end_ns, "g1gc,phases", pause.id)
      << "stop=" << milliseconds(pause.stop_ns) << "ms roots=" << milliseconds(pause.roots_ns)
      << "ms cards=" << milliseconds(pause.cards_ns) << "ms trace=" << milliseconds(pause.trace_ns)
      << "ms sweep=" << milliseconds(pause.sweep_ns) << "ms root_size=" << pause.root_bytes / kKiB
      << "K dirty_cards=" << pause.dirty_cards << '\n';
  line(text, pause.end_ns, "g1gc,heap", pause.id)
      << "eden=" << pause.after.eden_bytes / kKiB
      << "K survivor=" << pause.after.survivor_bytes / kKiB
      << "K old=" << pause.after.old_bytes / kKiB
      << "K humongous=" << pause.after.humongous_bytes / kKiB
      << "K reclaimed=" << pause.reclaimed_bytes / kKiB
      << "K unreachable=" << pause.unreachable_bytes / kKiB
      << "K merged_spans=" << pause.merged_spans << '\n';
  line(text, pause.end_ns, "g1gc,policy", pause.id)
      << "cause=" << name_of(pause.cause) << " predicted=" << Decimal{pause.predicted_ms, 3}
      << "ms old_regions=" << pause.collection_set_regions
      << " next_eden=" << pause.next_eden_bytes / kKiB << "K tenuring=" << pause.tenuring_threshold
      << '\n';
}

void GcLog::write(Text& text, const Cycle& cycle) {
  if (cycle.phase == CyclePhase::kMarked) sweep_start_ns_ = cycle.time_ns;
  if (collector_ == CollectorKind::kG1) {
    write_g1_cycle(text, cycle);
  } else {
    write_cms_cycle(text, cycle);
  }
  if (cycle.phase != CyclePhase::kSwept) return;
  line(text, cycle.time_ns, "g1gc,heap", cycle.id)
      << "reclaimed=" << cycle.reclaimed_bytes / kKiB
      << "K unreachable=" << cycle.unreachable_bytes / kKiB << "K\n";
}

void GcLog::write_g1_cycle(Text& text, const Cycle& cycle) const {
  const auto next = [&](std::string_view tags) -> Text& {
    return line(text, cycle.time_ns, tags, cycle.id);
  };
  const Decimal elapsed = milliseconds(cycle.time_ns - cycle.start_ns);
  switch (cycle.phase) {
    case CyclePhase::kStarted:
      next("gc") << "Concurrent Mark Cycle\n";
      next("gc,marking") << "Concurrent Mark\n";
      return;
    case CyclePhase::kMarked:
      next("gc,marking") << "Concurrent Mark " << elapsed << "ms\n";
      return;
    case CyclePhase::kSwept:
      // Our cleanup stops nobody, but this is the line from which readers learn what it freed.
      next("gc,start") << "Pause Cleanup\n";
      write_change(next("gc") << "Pause Cleanup ", cycle.after.used_bytes() + cycle.reclaimed_bytes,
                   cycle.after.used_bytes(), cycle.after.committed_bytes, kMiB)
          << " 0.000ms\n";
      next("gc,cpu") << "User=0.00s Sys=0.00s Real=0.00s\n";
      break;
    case CyclePhase::kAborted:
      next("gc,marking") << "Concurrent Mark Abort\n";
      break;
  }
  next("gc") << "Concurrent Mark Cycle " << elapsed << "ms\n";
}

void GcLog::write_cms_cycle(Text& text, const Cycle& cycle) const {
  switch (cycle.phase) {
    case CyclePhase::kStarted:
      line(text, cycle.time_ns, "gc", cycle.id) << "Concurrent Mark\n";
      break;
    case CyclePhase::kMarked:
      line(text, cycle.time_ns, "gc", cycle.id)
          << "Concurrent Mark " << milliseconds(cycle.time_ns - cycle.start_ns) << "ms\n";
      break;
    case CyclePhase::kSwept:
      line(text, cycle.time_ns, "gc", cycle.id) << "Concurrent Sweep\n";
      line(text, cycle.time_ns, "gc", cycle.id)
          << "Concurrent Sweep " << milliseconds(cycle.time_ns - sweep_start_ns_) << "ms\n";
      break;
    case CyclePhase::kAborted:
      line(text, cycle.time_ns, "g1gc,policy", cycle.id) << "cycle aborted\n";
      break;
  }
}

}  // namespace g1gc::telemetry
