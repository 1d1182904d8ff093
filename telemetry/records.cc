#include "telemetry/records.h"

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "heap/heap.h"
#include "telemetry/heap_profile.h"
#include "telemetry/json.h"
#include "telemetry/names.h"
#include "telemetry/profile.h"
#include "telemetry/protocol.h"
#include "telemetry/statistics.h"

namespace g1gc::telemetry {
namespace {

template <class Output>
Json<Output> begin_record(Output& output, std::string_view event, const Subject& subject,
                          int64_t time_ns) {
  Json json(output);
  json.object().add("event", event).add("time_ms", to_ms(time_ns - subject.epoch_ns));
  return json;
}

template <class Output>
void add_identity(Json<Output>& json, const Subject& subject) {
  json.add("version", kRecordVersion).add("pid", sys::call(SYS_getpid));
  json.add("program", subject.program);
}

auto as_array(const Occupancy& heap) {
  return std::array{heap.eden_bytes, heap.survivor_bytes, heap.old_bytes, heap.humongous_bytes,
                    heap.committed_bytes};
}

void add_statistics(Json<Document>& json) {
  const Statistics now = statistics();
  json.add("collector", name_of(now.collector))
      .add("barrier", name_of(now.barrier))
      .add("marking", name_of(now.marking))
      .add("mode", name_of(options().mode))
      .add("reclaiming", now.reclaiming);
  json.object("collections")
      .add("young", now.young_collections)
      .add("mixed", now.mixed_collections)
      .add("full", now.full_collections)
      .add("concurrent", now.concurrent_collections)
      .add("skipped", now.skipped_collections)
      .end_object();
  json.add("pauses", now.pauses)
      .object("pause_ms")
      .add("total", now.pause_total_ms)
      .add("p50", now.pause_p50_ms)
      .add("p99", now.pause_p99_ms)
      .add("max", now.pause_max_ms)
      .end_object();
  json.object("bytes")
      .add("allocated", now.usage.allocated_bytes)
      .add("reclaimed", now.reclaimed_bytes)
      .add("live", now.live_bytes)
      .add("unreachable", now.unreachable_bytes)
      .add("used", now.usage.used_bytes)
      .add("survivor", now.occupancy.survivor_bytes)
      .add("old", now.occupancy.old_bytes)
      .add("humongous", now.occupancy.humongous_bytes)
      .add("committed", now.usage.committed_bytes)
      .add("peak_committed", now.usage.peak_committed_bytes)
      .add("metadata", now.usage.metadata_bytes)
      .end_object();
  json.add("merged_spans", now.merged_spans)
      .add("hidden_pointer_frees", now.usage.hidden_pointer_frees)
      .add("invalid_frees", now.usage.invalid_frees);
}

void add_profile(Json<Document>& json) {
  json.object("profile")
      .add("sample_bytes", sample_interval_bytes())
      .add("freed_after_collection", blocks_freed_after_collection())
      .array("sites");
  bool any = false;
  for_each_site([&](const Site& site) {
    if (site.leaked.blocks == 0 && site.hidden.blocks == 0) return;
    any = true;
    json.object()
        .add("leaked_blocks", site.leaked.whole_blocks())
        .add("leaked_bytes", site.leaked.whole_bytes())
        .add("hidden_blocks", site.hidden.whole_blocks())
        .add("hidden_bytes", site.hidden.whole_bytes())
        .add_all("stack", site.stack)
        .end_object();
  });
  json.end_array().array("maps");
  if (any) for_each_file_mapping([&](std::string_view line) { json.add({}, line); });
  json.end_array().end_object();
}

}  // namespace

void write_start_record(Text& text, const Subject& subject) {
  Json json = begin_record(text, "start", subject, subject.epoch_ns);
  add_identity(json, subject);
  json.add("collector", name_of(options().collector))
      .add("pause_goal_ms", options().pause_ms)
      .add("region_bytes", heap::kRegionBytes)
      .end_line();
}

void write_record(Text& text, const Subject& subject, const Pause& pause) {
  begin_record(text, "pause", subject, pause.start_ns)
      .add("id", pause.id)
      .add("kind", name_of(pause.kind))
      .add("cause", name_of(pause.cause))
      .add("ms", to_ms(pause.end_ns - pause.start_ns))
      .add_all("before", as_array(pause.before))
      .add_all("after", as_array(pause.after))
      .add("reclaimed", pause.reclaimed_bytes)
      .add_all("phases_ms",
               std::array{to_ms(pause.stop_ns), to_ms(pause.roots_ns), to_ms(pause.cards_ns),
                          to_ms(pause.trace_ns), to_ms(pause.sweep_ns)})
      .end_line();
}

void write_record(Text& text, const Subject& subject, const Cycle& cycle) {
  Json json = begin_record(text, "cycle", subject, cycle.time_ns);
  json.add("id", cycle.id)
      .add("phase", name_of(cycle.phase))
      .add("ms", to_ms(cycle.time_ns - cycle.start_ns));
  if (cycle.phase == CyclePhase::kSwept) json.add_all("after", as_array(cycle.after));
  if (cycle.has_ended()) json.add("reclaimed", cycle.reclaimed_bytes);
  json.end_line();
}

void write_note_record(Text& text, const Subject& subject, std::string_view what,
                       std::string_view reason) {
  begin_record(text, "note", subject, now_ns()).add("what", what).add("reason", reason).end_line();
}

void write_regions_record(Document& document, const Subject& subject, uint64_t collection) {
  constexpr size_t kFull = 15;
  Document map;
  for (size_t index = 0, count = heap::region_count(); index < count; ++index) {
    const heap::RegionSummary region = heap::summarize_region(index);
    const size_t fill = (region.used_bytes * kFull + heap::kRegionBytes - 1) / heap::kRegionBytes;
    map << pick(region.role, "F", "E", "S", "O", "H");
    if (region.role != heap::RegionRole::kFree)
      map << Hex{region.age} << Hex{std::min(fill, kFull)};
  }
  begin_record(document, "regions", subject, now_ns())
      .add("id", collection)
      .add("map", map.view())
      .end_line();
}

void write_state_record(Document& document, const Subject& subject, StateKind kind) {
  Json json = begin_record(document, "state", subject, now_ns());
  add_identity(json, subject);
  add_statistics(json.add("final", kind == StateKind::kFinal).object("statistics"));
  json.end_object();
  if (kind != StateKind::kStatistics && sample_interval_bytes() != 0) add_profile(json);
  json.end_line();
}

void write_statistics(Document& document) {
  Json json(document);
  add_statistics(json.object());
  json.end_line();
}

}  // namespace g1gc::telemetry
