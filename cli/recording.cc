#include "cli/recording.h"

#include <algorithm>

#include "base/parse.h"
#include "cli/error.h"
#include "cli/file.h"

namespace g1gc::cli {
namespace {

void add_event(const Json& event, Recording& recording) {
  const std::string kind = event.at("event");
  const double time_ms = event.at("time_ms");
  double end_ms = time_ms;
  if (kind == "start") {
    recording.program = decoded(event.at("program"));
    recording.collector = event.at("collector");
    recording.pid = event.at("pid");
    recording.pause_goal_ms = event.at("pause_goal_ms");
    recording.region_bytes = event.at("region_bytes");
  } else if (kind == "pause") {
    recording.pauses.push_back({event.at("id"), time_ms, event.at("ms"), event.at("kind"),
                                event.at("cause"), event.at("before"), event.at("after"),
                                event.at("reclaimed"), event.at("phases_ms")});
    end_ms += recording.pauses.back().ms;
  } else if (kind == "cycle" && (event.contains("after") || event.at("phase") == "aborted")) {
    const double ms = event.at("ms");
    recording.cycles.push_back({event.at("id"), time_ms - ms, ms, !event.contains("after"),
                                event.value("after", HeapSizes{}), event.value("reclaimed", 0UL)});
  } else if (kind == "regions") {
    recording.region_maps.push_back({event.at("id"), time_ms, event.at("map")});
  } else if (kind == "note") {
    recording.notes.push_back(
        {time_ms, decoded(event.at("what")) + ": " + decoded(event.at("reason"))});
  } else if (kind == "state") {
    recording.complete = recording.complete || event.at("final").get<bool>();
    recording.last_state.assign(1, event);
  }
  recording.duration_ms = std::max(recording.duration_ms, end_ms);
}

}  // namespace

Recording read_recording(const std::string& path) {
  const std::string text = read_file(path);
  std::string_view rest(text.data(), text.rfind('\n') + 1);
  const Json start = Json::parse(rest.substr(0, rest.find('\n')), nullptr, false);
  if (!start.contains("event") || start["event"] != "start" || !start.contains("version")) {
    throw Error(fmt::format("{} is not a recording; make one with g1gc run --record FILE", path));
  }
  check_version(start, path);

  Recording recording;
  for (size_t line = 1; !rest.empty(); ++line) {
    try {
      add_event(Json::parse(take_until(rest, '\n')), recording);
    } catch (const Json::exception&) {
      throw Error(fmt::format("{} is damaged at line {}", path, line));
    }
  }
  return recording;
}

}  // namespace g1gc::cli
