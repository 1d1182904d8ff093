// g1gc leaks: which stacks leaked how much, in a program that we run or in a running process.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "base/parse.h"
#include "cli/commands.h"
#include "cli/error.h"
#include "cli/findings.h"
#include "cli/launcher.h"
#include "cli/suppressions.h"
#include "cli/target.h"
#include "cli/text.h"

namespace g1gc::cli {
namespace {

struct Total {
  uint64_t bytes = 0;
  uint64_t blocks = 0;

  void add(const Finding& finding) {
    bytes += finding.bytes;
    blocks += finding.blocks;
  }
};

struct Leaks {
  Leaks(std::span<const Json> states, const Suppressions& suppressions)
      : sample_bytes(sample_bytes_of(states.front())), several_processes(states.size() > 1) {
    for (Finding& finding : find_in(states, "leaked")) {
      const bool is_suppressed = suppressions.match(finding.stack);
      (is_suppressed ? suppressed : leaked).add(finding);
      if (!is_suppressed) findings.push_back(std::move(finding));
    }
  }

  uint64_t sample_bytes;
  bool several_processes;
  std::vector<Finding> findings;
  Total leaked;
  Total suppressed;
  std::vector<std::string> caveats;
};

std::string describe_amount(uint64_t bytes, uint64_t blocks) {
  const std::string rounded = bytes < 10'000 ? "" : fmt::format(" ({})", format_bytes(bytes));
  return fmt::format("{}{} in {}", format_count(bytes, "byte"), rounded,
                     format_count(blocks, "block"));
}

std::string as_text(const Leaks& leaks, size_t top) {
  const size_t shown = top == 0 ? leaks.findings.size() : std::min(top, leaks.findings.size());
  std::string text;
  for (const Finding& finding : std::span(leaks.findings).first(shown)) {
    text += "Leak of " + describe_amount(finding.bytes, finding.blocks);
    if (leaks.several_processes)
      text += fmt::format(" by pid {}", fmt::join(finding.processes, ", "));
    text += ", allocated at:\n" + describe(finding.stack) + '\n';
  }
  if (shown < leaks.findings.size()) {
    text += fmt::format("g1gc: {} not shown; --top 0 shows all\n",
                        format_count(leaks.findings.size() - shown, "smaller leak"));
  }
  for (const std::string& caveat : leaks.caveats) text += "g1gc: " + caveat + '\n';
  if (leaks.sample_bytes > 1) {
    text += fmt::format("g1gc: figures are estimates from one sample per {} allocated\n",
                        format_bytes(leaks.sample_bytes));
  }
  if (leaks.suppressed.blocks != 0) {
    text += fmt::format("g1gc: suppressed {}\n",
                        describe_amount(leaks.suppressed.bytes, leaks.suppressed.blocks));
  }
  if (leaks.findings.empty()) return text + "g1gc: no leaks found\n";
  return text + fmt::format("g1gc: leaked {} from {}\n",
                            describe_amount(leaks.leaked.bytes, leaks.leaked.blocks),
                            format_count(leaks.findings.size(), "stack"));
}

void print(const Leaks& leaks, const LeaksRequest& request, FILE* text_stream) {
  if (!request.json) return fmt::print(text_stream, "{}", as_text(leaks, request.top));
  const Json report{{"leaked_bytes", leaks.leaked.bytes},
                    {"leaked_blocks", leaks.leaked.blocks},
                    {"suppressed_bytes", leaks.suppressed.bytes},
                    {"suppressed_blocks", leaks.suppressed.blocks},
                    {"sample_bytes", leaks.sample_bytes},
                    {"caveats", leaks.caveats},
                    {"leaks", to_json(leaks.findings)}};
  fmt::print("{}\n", to_text(report, 2));
}

void require_collector(const Json& state) {
  if (state.at("statistics").at("mode") != "off") return;
  throw Error("no leak can be found with G1GC_MODE=off", kUsageError);
}

int leaks_of_process(const LeaksRequest& request, const Suppressions& suppressions) {
  const Target target(request.program.command[0]);
  const Json state = target.ask(telemetry::Request::kLeaks);
  require_collector(state);
  if (sample_bytes_of(state) == 0) {
    throw Error(fmt::format(
        "process {} takes no stacks; start it with G1GC_SAMPLE=512k, or 1 for every block",
        target.pid()));
  }
  const Leaks leaks({&state, 1}, suppressions);
  print(leaks, request, stdout);
  return leaks.findings.empty() ? 0 : kFoundStatus;
}

int leaks_of_program(LeaksRequest& request, const Suppressions& suppressions) {
  request.program.set_default("G1GC_MODE", "audit");
  const Outcome outcome = launch_with_stacks(request.program, request.json);
  require_collector(*outcome.own_state());
  Leaks leaks(outcome.states, suppressions);
  leaks.caveats = outcome.caveats();
  print(leaks, request, stderr);
  return leaks.findings.empty() ? outcome.exit_status() : kFoundStatus;
}

}  // namespace

int leaks(LeaksRequest request) {
  const Suppressions suppressions(request.suppressions);
  const std::vector<std::string>& words = request.program.command;
  const bool is_process = words.size() == 1 && parse_unsigned(words[0]);
  if (is_process && !request.program.variables.empty()) {
    throw Error("the collector options of a running process cannot be changed", kUsageError);
  }
  return is_process ? leaks_of_process(request, suppressions)
                    : leaks_of_program(request, suppressions);
}

}  // namespace g1gc::cli
