// g1gc check: does the program hide pointers from the collector?
//
// It runs with frequent collections that only flag what they find unreachable. A program that then
// frees a flagged block has proved that it held a pointer which no scan can see.
#include <fmt/core.h>

#include <cstdio>

#include "cli/commands.h"
#include "cli/findings.h"
#include "cli/launcher.h"
#include "cli/text.h"
#include "cli/totals.h"

namespace g1gc::cli {
namespace {

constexpr size_t kStacksShown = 10;

struct Evidence : Totals {
  explicit Evidence(const Outcome& outcome) : Totals(outcome) {
    for (const Json& state : outcome.states) {
      hidden_frees += state.at("statistics").at("hidden_pointer_frees").get<uint64_t>();
      tested_blocks += state.value(Json::json_pointer("/profile/freed_after_collection"), 0UL);
    }
  }

  // A block tests the collector only if a collection saw it and the program came back for it.
  std::string_view strength() const {
    if (tested_blocks == 0) return "none";
    return tested_blocks < 1000 || all_collections < 10 ? "weak" : "good";
  }

  uint64_t hidden_frees = 0;
  uint64_t tested_blocks = 0;
};

std::string describe_failure(const Evidence& evidence, std::span<const Finding> findings) {
  std::string text;
  for (const Finding& finding : findings.first(std::min(findings.size(), kStacksShown))) {
    text += fmt::format("Hidden pointers to {} ({}), allocated at:\n{}\n",
                        format_count(finding.blocks, "block"), format_bytes(finding.bytes),
                        describe(finding.stack));
  }
  return text + fmt::format(
                    "g1gc: NOT SAFE: the program hides pointers. It freed {} that looked "
                    "unreachable, in {}.\n"
                    "g1gc: Run it with G1GC_MODE=audit or off, or pin those blocks (see g1gc.h).\n",
                    format_count(evidence.hidden_frees, "block"),
                    format_count(evidence.all_collections, "collection"));
}

std::string describe_success(const Evidence& evidence) {
  std::string text = fmt::format(
      "g1gc: no hidden pointer was seen: the program freed no block that looked unreachable.\n"
      "g1gc: evidence: {}. {} over {} allocated; {} outlived a collection and then were freed.\n",
      evidence.strength(), format_count(evidence.all_collections, "collection"),
      format_bytes(evidence.allocated_bytes), format_count(evidence.tested_blocks, "block"));
  if (evidence.strength() != "good") {
    text += "g1gc: For more, give it more work, or collect sooner, as with --stress 1k.\n";
  }
  if (evidence.unreachable_bytes != 0) {
    text += fmt::format(
        "g1gc: {} looked unreachable and was never freed, so it would be reclaimed; g1gc leaks "
        "says from where.\n",
        format_bytes(evidence.unreachable_bytes));
  }
  return text;
}

}  // namespace

int check(CheckRequest request) {
  request.program.variables["G1GC_MODE"] = "audit";
  request.program.variables["G1GC_FREE"] = "honor";
  request.program.variables["G1GC_CHECKING"] = "on";
  request.program.set_default("G1GC_STRESS", "32k");
  const Outcome outcome = launch_with_stacks(request.program, request.json);
  const Evidence evidence(outcome);
  const std::vector<Finding> findings = find_in(outcome.states, "hidden");
  const bool hides = evidence.hidden_frees != 0;
  if (request.json) {
    const Json report{{"hides_pointers", hides},
                      {"hidden_pointer_frees", evidence.hidden_frees},
                      {"evidence", evidence.strength()},
                      {"collections", evidence.all_collections},
                      {"allocated_bytes", evidence.allocated_bytes},
                      {"tested_blocks", evidence.tested_blocks},
                      {"unreachable_bytes", evidence.unreachable_bytes},
                      {"exit_status", outcome.exit_status()},
                      {"caveats", outcome.caveats()},
                      {"stacks", to_json(findings)}};
    fmt::print("{}\n", to_text(report, 2));
  } else {
    for (const std::string& caveat : outcome.caveats()) fmt::print(stderr, "g1gc: {}\n", caveat);
    fmt::print(stderr, "{}",
               hides ? describe_failure(evidence, findings) : describe_success(evidence));
  }
  if (hides) return kFoundStatus;
  return outcome.own_state()->at("final") == true ? 0 : outcome.exit_status();
}

}  // namespace g1gc::cli
