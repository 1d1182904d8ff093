// The statistics of a run, summed over the program and its children.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cli/launcher.h"

namespace g1gc::cli {

struct Totals {
  explicit Totals(const Outcome& outcome) {
    for (const Json& state : outcome.states) {
      const Json& statistics = state.at("statistics");
      for (const auto& [kind, count] : statistics.at("collections").items()) {
        collections[kind] = collections.value(kind, uint64_t{0}) + count.get<uint64_t>();
      }
      all_collections += collection_count(statistics);
      allocated_bytes += statistics.at("bytes").at("allocated").get<uint64_t>();
      reclaimed_bytes += statistics.at("bytes").at("reclaimed").get<uint64_t>();
      unreachable_bytes += statistics.at("bytes").at("unreachable").get<uint64_t>();
      pause_total_ms += statistics.at("pause_ms").at("total").get<double>();
      pause_max_ms = std::max(pause_max_ms, statistics.at("pause_ms").at("max").get<double>());
    }
  }

  Json collections = Json::object();
  uint64_t all_collections = 0;
  uint64_t allocated_bytes = 0;
  uint64_t reclaimed_bytes = 0;
  uint64_t unreachable_bytes = 0;
  double pause_total_ms = 0;
  double pause_max_ms = 0;
};

}  // namespace g1gc::cli
