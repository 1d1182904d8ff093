#include "cli/pause_analysis.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace g1gc::cli {
namespace {

Json summarize(std::vector<double>& lengths_ms, double goal_ms) {
  std::sort(lengths_ms.begin(), lengths_ms.end());
  const auto within = [&](size_t per_mille) {
    return lengths_ms.empty() ? 0 : lengths_ms[(lengths_ms.size() * per_mille + 999) / 1000 - 1];
  };
  return {{"count", lengths_ms.size()},
          {"total", std::accumulate(lengths_ms.begin(), lengths_ms.end(), 0.0)},
          {"p50", within(500)},
          {"p90", within(900)},
          {"p99", within(990)},
          {"p99.9", within(999)},
          {"max", within(1000)},
          {"over_goal",
           lengths_ms.end() - std::upper_bound(lengths_ms.begin(), lengths_ms.end(), goal_ms)}};
}

}  // namespace

Json summarize_pauses(const Recording& recording) {
  std::map<std::string, std::vector<double>> by_kind{{"all", {}}};
  for (const Recording::Pause& pause : recording.pauses) {
    by_kind["all"].push_back(pause.ms);
    by_kind[pause.kind].push_back(pause.ms);
  }
  Json summary;
  for (auto& [kind, lengths_ms] : by_kind) {
    summary[kind] = summarize(lengths_ms, recording.pause_goal_ms);
  }
  return summary;
}

// Some worst window starts where a pause does. One that runs past the end holds no more of the
// pauses than the last window that fits.
double minimum_utilisation(std::span<const Recording::Pause> pauses, double duration_ms,
                           double window_ms) {
  window_ms = std::min(window_ms, duration_ms);
  double most_paused_ms = 0;
  double begun_ms = 0;  // The whole length of the pauses from `first` up to `next`.
  size_t next = 0;
  for (size_t first = 0; first < pauses.size(); ++first) {
    const double end_ms = pauses[first].start_ms + window_ms;
    while (next < pauses.size() && (next <= first || pauses[next].start_ms < end_ms)) {
      begun_ms += pauses[next++].ms;
    }
    const double overhang_ms = pauses[next - 1].start_ms + pauses[next - 1].ms - end_ms;
    most_paused_ms = std::max(most_paused_ms, begun_ms - std::max(overhang_ms, 0.0));
    begun_ms -= pauses[first].ms;
  }
  return window_ms > 0 ? std::max(1 - most_paused_ms / window_ms, 0.0) : 1;
}

}  // namespace g1gc::cli
