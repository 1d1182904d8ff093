// g1gc stat and g1gc collect: watching and prodding a running process.
#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <thread>

#include "base/range.h"
#include "cli/commands.h"
#include "cli/error.h"
#include "cli/target.h"
#include "cli/text.h"

namespace g1gc::cli {
namespace {

using telemetry::Request;

constexpr double kMs = 1000;

// A statistic, as a column of the table and as a Prometheus metric.
struct Measure {
  const char* path;
  std::string_view heading;  // Empty for no column.
  std::string_view metric;
  std::string_view label = {};
};

// clang-format off
constexpr auto kMeasures = std::to_array<Measure>({
    {"/bytes/used",             "USED",    "used_bytes"},
    {"/bytes/committed",        "COMMIT",  "committed_bytes"},
    {"/bytes/peak_committed",   "",        "peak_committed_bytes"},
    {"/bytes/metadata",         "",        "metadata_bytes"},
    {"/bytes/live",             "LIVE",    "live_bytes"},
    {"/bytes/old",              "OLD",     "old_bytes"},
    {"/bytes/unreachable",      "UNREACH", "unreachable_bytes"},
    {"/bytes/allocated",        "",        "allocated_bytes_total"},
    {"/bytes/reclaimed",        "RECLAIM", "reclaimed_bytes_total"},
    {"/collections/young",      "YGC",     "collections_total", "kind=\"young\""},
    {"/collections/mixed",      "MGC",     "collections_total", "kind=\"mixed\""},
    {"/collections/full",       "FGC",     "collections_total", "kind=\"full\""},
    {"/collections/concurrent", "CGC",     "collections_total", "kind=\"concurrent\""},
    {"/collections/skipped",    "",        "skipped_collections_total"},
    {"/pauses",                 "",        "pauses_total"},
    {"/pause_ms/total",         "GCT",     "pause_seconds_total"},
    {"/pause_ms/p50",           "",        "pause_p50_seconds"},
    {"/pause_ms/p99",           "P99",     "pause_p99_seconds"},
    {"/pause_ms/max",           "MAX",     "pause_max_seconds"},
    {"/hidden_pointer_frees",   "",        "hidden_pointer_frees_total"},
    {"/invalid_frees",          "",        "invalid_frees_total"},
    {"/reclaiming",             "",        "reclaiming"},
});
// clang-format on

double value_at(const Json& state, const char* path) {
  const Json& value = state.at("statistics").at(Json::json_pointer(path));
  return value.is_boolean() ? static_cast<double>(value.get<bool>()) : value.get<double>();
}

std::string cell_of(const Measure& measure, const Json& state) {
  const double value = value_at(state, measure.path);
  const std::string_view path = measure.path;
  if (path.starts_with("/bytes")) return fmt::format("{:.1f}M", value / kMiB);
  return path.starts_with("/pause_ms") ? fmt::format("{:.1f}ms", value) : fmt::format("{}", value);
}

// The heading, for a null state.
std::string as_row(const Json* state) {
  std::string row;
  for (const Measure& measure : kMeasures) {
    if (measure.heading.empty()) continue;
    const std::string cell = state ? cell_of(measure, *state) : std::string(measure.heading);
    row += fmt::format(" {:>{}}", cell, measure.label.empty() ? 8 : 5);
  }
  return row + '\n';
}

std::string as_prometheus(const Json& state, pid_t pid) {
  std::string text;
  std::string_view previous;
  for (const auto& [path, heading, metric, label] : kMeasures) {
    if (std::exchange(previous, metric) != metric) {
      text += fmt::format("# TYPE g1gc_{} {}\n", metric,
                          metric.ends_with("_total") ? "counter" : "gauge");
    }
    const double scale = std::string_view(path).starts_with("/pause_ms") ? kMs : 1;
    text += fmt::format("g1gc_{}{{pid=\"{}\"{}{}}} {:.15g}\n", metric, pid,
                        label.empty() ? "" : ",", label, value_at(state, path) / scale);
  }
  return text;
}

}  // namespace

int stat(const StatRequest& request) {
  const Target target(request.pid);
  auto due = std::chrono::steady_clock::now();
  std::optional<Json> state = target.ask(Request::kStatistics);
  if (request.prometheus) {
    fmt::print("{}", as_prometheus(*state, target.pid()));
    return 0;
  }
  if (!request.json) fmt::print("{}", as_row(nullptr));
  for (size_t rows = 1; state; ++rows) {
    fmt::print("{}", request.json ? to_text(state->at("statistics")) + '\n' : as_row(&*state));
    fflush(stdout);
    if (rows == request.count) break;
    due += std::chrono::milliseconds(static_cast<int64_t>(request.interval_s * kMs));
    std::this_thread::sleep_until(due);
    state = target.try_ask(Request::kStatistics);
  }
  return 0;
}

int collect(const CollectRequest& request) {
  const Target target(request.pid);
  const Json before = target.ask(Request::kStatistics);
  const Json after = target.ask(Request::kCollect);
  const auto now = [&](const char* path) { return static_cast<uint64_t>(value_at(after, path)); };
  const auto gain = [&](const char* path) {
    return now(path) - static_cast<uint64_t>(value_at(before, path));
  };
  if (gain("/collections/full") == 0) {
    throw Error(
        fmt::format("process {} did not collect: its G1GC_MODE is off, it has stopped for "
                    "safety, or it could not be paused (G1GC_LOG says why)",
                    target.pid()));
  }
  if (request.json) {
    fmt::print("{}\n", to_text({{"reclaimed_bytes", gain("/bytes/reclaimed")},
                                {"statistics", after.at("statistics")}},
                               2));
    return 0;
  }
  fmt::print("process {}: reclaimed {}; {} live", target.pid(),
             format_bytes(gain("/bytes/reclaimed")), format_bytes(now("/bytes/live")));
  if (now("/reclaiming") == 0) {
    fmt::print("; {} unreachable and left in place", format_bytes(now("/bytes/unreachable")));
  }
  fmt::print("\n");
  return 0;
}

}  // namespace g1gc::cli
