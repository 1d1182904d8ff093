// g1gc report: a recording as one page that needs nothing else.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/range.h"
#include "cli/commands.h"
#include "cli/error.h"
#include "cli/file.h"
#include "cli/findings.h"
#include "cli/pause_analysis.h"
#include "cli/recording.h"
#include "cli/text.h"
#include "report_page.h"

namespace g1gc::cli {
namespace {

constexpr size_t kLeaksShown = 20;
constexpr size_t kMostMapBytes = 4 * kMiB;

// Pairs of a window's length and the least utilisation, evenly spaced on a logarithmic axis.
Json utilisation_curve(const Recording& recording) {
  Json curve = Json::array();
  for (int step = -8; std::pow(10, step / 8.0) <= recording.duration_ms && step < 80; ++step) {
    const double window_ms = std::pow(10, step / 8.0);
    curve.push_back(
        {window_ms, minimum_utilisation(recording.pauses, recording.duration_ms, window_ms)});
  }
  return curve;
}

Json summary_of(const Recording& recording) {
  uint64_t reclaimed_bytes = 0;
  uint64_t peak_bytes = 0;
  for (const Recording::Pause& pause : recording.pauses) {
    reclaimed_bytes += pause.reclaimed_bytes;
    peak_bytes = std::max({peak_bytes, pause.before.back(), pause.after.back()});
  }
  for (const Recording::Cycle& cycle : recording.cycles) reclaimed_bytes += cycle.reclaimed_bytes;
  uint64_t sample_bytes = 0;
  for (const Json& state : recording.last_state) {
    sample_bytes = sample_bytes_of(state);
    peak_bytes = std::max(peak_bytes,
                          state.at("statistics").at("bytes").at("peak_committed").get<uint64_t>());
  }
  const std::vector<Finding> leaks = find_in(recording.last_state, "leaked");
  return {{"program", recording.program},
          {"pid", recording.pid},
          {"collector", recording.collector},
          {"complete", recording.complete},
          {"duration_ms", recording.duration_ms},
          {"pause_goal_ms", recording.pause_goal_ms},
          {"reclaimed_bytes", reclaimed_bytes},
          {"peak_committed_bytes", peak_bytes},
          {"cycles", recording.cycles.size()},
          {"pause_ms", summarize_pauses(recording)},
          {"minimum_utilisation", utilisation_curve(recording)},
          {"sample_bytes", sample_bytes},
          {"leaks", to_json(std::span(leaks).first(std::min(leaks.size(), kLeaksShown)))}};
}

// Rows of the time and the sizes in KiB.
Json heap_rows(const Recording& recording) {
  std::vector<std::pair<double, HeapSizes>> points;
  for (const Recording::Pause& pause : recording.pauses) {
    points.emplace_back(pause.start_ms, pause.before);
    points.emplace_back(pause.start_ms + pause.ms, pause.after);
  }
  for (const Recording::Cycle& cycle : recording.cycles) {
    if (!cycle.aborted) points.emplace_back(cycle.start_ms + cycle.ms, cycle.after);
  }
  std::stable_sort(points.begin(), points.end(),
                   [](const auto& one, const auto& other) { return one.first < other.first; });
  Json rows = Json::array();
  for (const auto& [time_ms, sizes] : points) {
    Json& row = rows.emplace_back(Json::array({std::round(time_ms * 1000) / 1000}));
    for (const uint64_t bytes : sizes) row.push_back(bytes / kKiB);
  }
  return rows;
}

// Evenly spaced back from the last, where all would be too many.
Json map_rows(const std::vector<Recording::RegionMap>& maps) {
  size_t bytes = 0;
  for (const Recording::RegionMap& map : maps) bytes += map.map.size() + sizeof map;
  const size_t stride = bytes / kMostMapBytes + 1;
  Json rows = Json::array();
  for (size_t index = (maps.size() - 1) % stride; index < maps.size(); index += stride) {
    rows.push_back({maps[index].time_ms, maps[index].id, maps[index].map});
  }
  return rows;
}

std::string page_of(const Recording& recording, Json data) {
  data["region_bytes"] = recording.region_bytes;
  data["heap"] = heap_rows(recording);
  data["maps"] = map_rows(recording.region_maps);
  Json& pauses = data["pauses"] = Json::array();
  for (const Recording::Pause& pause : recording.pauses) {
    pauses.push_back({pause.start_ms, pause.ms, pause.id, pause.kind, pause.cause});
  }
  Json& cycles = data["cycle_spans"] = Json::array();
  for (const Recording::Cycle& cycle : recording.cycles)
    cycles.push_back({cycle.start_ms, cycle.ms});
  Json& notes = data["notes"] = Json::array();
  for (const Recording::Note& note : recording.notes) notes.push_back({note.time_ms, note.text});

  // With no "<" in it, nothing in a name can end the script element that holds the data.
  std::string escaped;
  for (const char letter : to_text(data)) {
    escaped += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  }
  constexpr std::string_view kPlace = "RECORDING_DATA";
  std::string page(kReportPage);
  return page.replace(page.find(kPlace), kPlace.size(), escaped);
}

}  // namespace

int report(ReportRequest request) {
  const Recording recording = read_recording(request.recording);
  if (request.page.empty()) request.page = request.recording + ".html";
  for (const std::string& output : {request.page, request.trace}) {
    std::error_code absent;
    if (!std::filesystem::equivalent(output, request.recording, absent)) continue;
    throw Error(fmt::format("{} is the recording itself; name another file", output), kUsageError);
  }
  Json summary;
  try {
    summary = summary_of(recording);
  } catch (const Json::exception&) {
    throw Error(fmt::format("{} is damaged in its last state record", request.recording));
  }
  write_file(request.page, page_of(recording, summary));
  if (!request.trace.empty()) write_file(request.trace, to_chrome_trace(recording));
  if (request.json) {
    fmt::print("{}\n", to_text(summary, 2));
    return 0;
  }
  fmt::print("wrote {}{}: {} in {:.1f} s{}\n", printable(request.page),
             request.trace.empty() ? "" : " and " + printable(request.trace),
             format_count(recording.pauses.size(), "pause"), recording.duration_ms / 1000,
             recording.complete ? "" : "; the recording ends before the program did");
  return 0;
}

}  // namespace g1gc::cli
