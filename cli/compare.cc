// g1gc compare: one program under glibc and under each collector.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/parse.h"
#include "cli/commands.h"
#include "cli/error.h"
#include "cli/launcher.h"
#include "cli/text.h"
#include "cli/totals.h"

namespace g1gc::cli {
namespace {

constexpr std::string_view kBaseline = "glibc";

struct Contender {
  std::string name;
  std::vector<Outcome> runs = {};
  std::string failure = {};  // Why it has no figures.

  template <class Figure>
  auto median(Figure figure) const {
    std::vector<decltype(figure(runs[0]))> values(runs.size());
    std::transform(runs.begin(), runs.end(), values.begin(), figure);
    std::sort(values.begin(), values.end());
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  }

  template <class Figure>
  Figure median(Figure Outcome::*figure) const {
    return median([&](const Outcome& run) { return run.*figure; });
  }

  template <class Figure>
  Figure median(Figure Totals::*figure) const {
    return median([&](const Outcome& run) { return Totals(run).*figure; });
  }
};

// With a collector chosen, only that one.
std::vector<Contender> contenders_for(const Program& program) {
  std::string chosen = program.variable("G1GC_COLLECTOR");
  std::transform(chosen.begin(), chosen.end(), chosen.begin(), to_lower);
  if (!chosen.empty()) return {{std::string(kBaseline)}, {chosen}};
  return {{std::string(kBaseline)}, {"g1"}, {"cms"}, {"parallel"}, {"serial"}};
}

// Every run must end as the first one under glibc did, or it may have done other work.
void run_once(Program program, Contender& contender, std::optional<Outcome>& reference) {
  const bool preload = contender.name != kBaseline;
  if (preload) program.variables["G1GC_COLLECTOR"] = contender.name;
  Outcome outcome = launch(program, {.preload = preload, .streams = Streams::kSilent});
  if (outcome.interrupted) throw Error("interrupted");
  if (!reference) reference = outcome;
  if (outcome.exit_status() != reference->exit_status()) {
    contender.failure = fmt::format("{}, but at first under glibc {}", outcome.describe_end(),
                                    reference->describe_end());
  } else if (preload && outcome.states.empty()) {
    contender.failure = explain_missing_state(program, outcome);
  }
  contender.runs.push_back(std::move(outcome));
}

Json figures_of(const Contender& contender) {
  Json row{{"name", contender.name}, {"runs", contender.runs.size()}};
  if (!contender.failure.empty()) {
    row["failure"] = contender.failure;
    return row;
  }
  const auto [fastest, slowest] = std::minmax_element(
      contender.runs.begin(), contender.runs.end(),
      [](const Outcome& one, const Outcome& other) { return one.seconds < other.seconds; });
  row.update({{"seconds", contender.median(&Outcome::seconds)},
              {"spread_seconds", slowest->seconds - fastest->seconds},
              {"peak_resident_bytes", contender.median(&Outcome::peak_resident_bytes)},
              {"reclaimed_bytes", contender.median(&Totals::reclaimed_bytes)},
              {"collections", contender.median(&Totals::all_collections)},
              {"pause_total_ms", contender.median(&Totals::pause_total_ms)},
              {"pause_max_ms", contender.median(&Totals::pause_max_ms)}});
  return row;
}

void print_table(const Json& rows) {
  constexpr std::string_view kLayout = "{:<9}{:>10}{:>10}{:>13}{:>12}{:>13}{:>12}{:>12}\n";
  fmt::print(kLayout, "", "time", "spread", "peak memory", "reclaimed", "collections", "paused",
             "longest");
  for (const Json& row : rows) {
    const std::string name = row.at("name");
    if (row.contains("failure")) {
      fmt::print("{:<9} {}\n", name, row.at("failure").get<std::string>());
      continue;
    }
    const auto seconds = [&](const char* key) {
      return fmt::format("{:.3f} s", row.at(key).get<double>());
    };
    const auto pause = [&](const char* key) {
      return fmt::format("{:.2f} ms", row.at(key).get<double>());
    };
    const auto if_collector = [&](const std::string& text) {
      return name == kBaseline ? "-" : text;
    };
    fmt::print(kLayout, name, seconds("seconds"), seconds("spread_seconds"),
               format_bytes(row.at("peak_resident_bytes")),
               if_collector(format_bytes(row.at("reclaimed_bytes"))),
               if_collector(to_text(row.at("collections"))), if_collector(pause("pause_total_ms")),
               if_collector(pause("pause_max_ms")));
  }
}

}  // namespace

int compare(CompareRequest request) {
  std::vector<Contender> contenders = contenders_for(request.program);
  std::optional<Outcome> reference;
  // In turns, so that a change in the machine's load falls on all alike.
  for (int round = 1; round <= request.runs; ++round) {
    for (Contender& contender : contenders) {
      if (!contender.failure.empty()) continue;
      run_once(request.program, contender, reference);
      fmt::print(stderr, "g1gc: run {} of {}, {}: {:.2f} s\n", round, request.runs, contender.name,
                 contender.runs.back().seconds);
    }
  }

  Json rows = Json::array();
  for (const Contender& contender : contenders) rows.push_back(figures_of(contender));
  if (request.json) {
    fmt::print("{}\n", to_text({{"exit_status", reference->exit_status()}, {"results", rows}}));
  } else {
    print_table(rows);
    fmt::print("\nMedians of {}. The spread is the slowest run less the fastest.\n",
               format_count(request.runs, "run"));
  }
  if (reference->wait_status != 0) {
    throw Error(fmt::format("{} {} under glibc too, so it may not have done its work",
                            request.program.command[0], reference->describe_end()));
  }
  const auto failed = [](const Contender& contender) { return !contender.failure.empty(); };
  return std::any_of(contenders.begin(), contenders.end(), failed) ? kFailure : 0;
}

}  // namespace g1gc::cli
