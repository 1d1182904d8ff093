#include "cli/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/text.h"

namespace g1gc::cli {
namespace {

Symbolizer symbolizer_for(const Json& profile) {
  std::string maps;
  for (const Json& line : profile.at("maps")) maps += decoded(line) + '\n';
  return Symbolizer(maps);
}

}  // namespace

std::vector<Finding> find_in(std::span<const Json> states, const std::string& kind) {
  std::map<std::vector<Frame>, Finding> by_stack;
  for (const Json& state : states) {
    if (!state.contains("profile")) continue;
    Symbolizer symbolizer = symbolizer_for(state["profile"]);
    for (const Json& site : state["profile"].at("sites")) {
      const uint64_t blocks = site.at(kind + "_blocks");
      if (blocks == 0) continue;
      std::vector<Frame> stack;
      for (const Json& address : site.at("stack")) {
        const std::vector<Frame>& frames = symbolizer.frames_at(address);
        stack.insert(stack.end(), frames.begin(), frames.end());
      }
      Finding& finding = by_stack[stack];
      finding.stack = stack;
      finding.blocks += blocks;
      finding.bytes += site.at(kind + "_bytes").get<uint64_t>();
      finding.processes.insert(state.at("pid").get<int>());
    }
  }
  std::vector<Finding> findings;
  findings.reserve(by_stack.size());
  for (auto& [stack, finding] : by_stack) findings.push_back(std::move(finding));
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& one, const Finding& other) {
    return one.bytes > other.bytes;
  });
  return findings;
}

uint64_t sample_bytes_of(const Json& state) {
  return state.value(Json::json_pointer("/profile/sample_bytes"), uint64_t{0});
}

std::string describe(const Frame& frame) {
  const std::string function = frame.function.empty() ? "??" : frame.function;
  if (!frame.file.empty()) return fmt::format("{} {}:{}", function, frame.file, frame.line);
  if (frame.module.empty()) return fmt::format("{} ({:#x})", function, frame.offset);
  return fmt::format("{} ({}+{:#x})", function, frame.module, frame.offset);
}

std::string describe(const std::vector<Frame>& stack) {
  if (stack.empty()) return "    (no stack: before the profiler started, as a library loaded)\n";
  std::string text;
  for (size_t depth = 0; depth < stack.size(); ++depth) {
    text += fmt::format("    #{} {}\n", depth, printable(describe(stack[depth])));
    if (stack[depth].function == "main") break;
  }
  return text;
}

Json to_json(std::span<const Finding> findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json stack = Json::array();
    for (const Frame& frame : finding.stack) {
      stack.push_back({{"function", frame.function},
                       {"file", frame.file},
                       {"line", frame.line},
                       {"module", frame.module},
                       {"offset", frame.offset}});
    }
    list.push_back({{"bytes", finding.bytes},
                    {"blocks", finding.blocks},
                    {"pids", finding.processes},
                    {"stack", stack}});
  }
  return list;
}

}  // namespace g1gc::cli
