// g1gc run: a program under the collector, and a summary.
#include <fmt/core.h>

#include <csignal>
#include <cstdio>

#include "cli/commands.h"
#include "cli/launcher.h"
#include "cli/text.h"
#include "cli/totals.h"

namespace g1gc::cli {
namespace {

std::string describe_collections(const Totals& totals) {
  std::string kinds;
  for (const auto& [kind, count] : totals.collections.items()) {
    if (count != 0)
      kinds += fmt::format("{}{} {}", kinds.empty() ? "" : ", ", to_text(count), kind);
  }
  if (kinds.empty()) return "no collection was needed";
  return fmt::format("{} ({}); paused {:.1f} ms in all, {:.2f} ms at most",
                     format_count(totals.all_collections, "collection"), kinds,
                     totals.pause_total_ms, totals.pause_max_ms);
}

std::string summarize(const Program& program, const Outcome& outcome) {
  const Json* own = outcome.own_state();
  if (own == nullptr) return fmt::format("g1gc: {}\n", explain_missing_state(program, outcome));
  const Totals totals(outcome);
  std::string text = fmt::format("g1gc: {} {} after {:.2f} s; peak memory {}",
                                 printable(decoded(own->at("program"))), outcome.describe_end(),
                                 outcome.seconds, format_bytes(outcome.peak_resident_bytes));
  if (outcome.states.size() > 1) text += fmt::format("; {} processes", outcome.states.size());
  if (own->at("final") == false) {
    text += fmt::format("; figures as of {:.1f} s", own->at("time_ms").get<double>() / 1000);
  }
  text += fmt::format("\ng1gc: reclaimed {}", format_bytes(totals.reclaimed_bytes));
  if (totals.unreachable_bytes != 0) {
    text += fmt::format("; left {} unreachable in place", format_bytes(totals.unreachable_bytes));
  }
  return text + fmt::format("\ng1gc: {}\n", describe_collections(totals));
}

std::string summarize_as_json(const Outcome& outcome) {
  Json processes = Json::array();
  for (const Json& state : outcome.states) {
    processes.push_back({{"pid", state.at("pid")},
                         {"program", decoded(state.at("program"))},
                         {"final", state.at("final")},
                         {"statistics", state.at("statistics")}});
  }
  return to_text({{"exit_status", outcome.exit_status()},
                  {"seconds", outcome.seconds},
                  {"peak_resident_bytes", outcome.peak_resident_bytes},
                  {"processes", processes}}) +
         '\n';
}

}  // namespace

int run(RunRequest request) {
  Program& program = request.program;
  program.set_default("G1GC_WATCH", "on");
  // For the top leaks of the report.
  if (!program.variable("G1GC_RECORD").empty()) program.set_default("G1GC_SAMPLE", "512k");
  const Outcome outcome = launch(program);
  signal(SIGPIPE, SIG_IGN);  // The status is the program's, whatever became of stderr.
  if (!request.quiet) {
    fputs((request.json ? summarize_as_json(outcome) : summarize(program, outcome)).c_str(),
          stderr);
  }
  exit_like(outcome);
}

}  // namespace g1gc::cli
