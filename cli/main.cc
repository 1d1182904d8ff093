// The command line. Only this file knows CLI11, which is slow to compile.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "base/option_table.h"
#include "base/parse.h"
#include "cli/commands.h"
#include "cli/error.h"
#include "cli/text.h"

namespace g1gc::cli {
namespace {

using Words = std::vector<std::string>;

// G1GC_PAUSE_MS is --pause-ms.
std::string flag_of(const Option& option) {
  std::string flag = "--";
  for (const char letter : option.name.substr(kOptionPrefix.size())) {
    flag += letter == '_' ? '-' : to_lower(letter);
  }
  return flag;
}

std::string help_of(const Option& option) {
  FixedText<kKiB> help;
  describe_values(option, help << option.help << ".\nTakes ");
  if (option.text == nullptr) describe_setting(option, Options{}, help << "; by default ");
  return help.c_str();
}

// For a flag whose default under `command` is not the library's.
void show_default(CLI::App& command, const std::string& name, const std::string& value) {
  CLI::Option& flag = *command.get_option(name);
  const std::string& help = flag.get_description();
  flag.description(help.substr(0, help.rfind("; by default ")) + "; by default " + value);
}

// CLI11 does not know of the words after "--".
class Help : public CLI::Formatter {
 public:
  explicit Help(std::string operands = "") : operands_(std::move(operands)) { column_width(24); }

  std::string make_usage(const CLI::App* command, std::string name) const override {
    std::string usage = Formatter::make_usage(command, std::move(name));
    return usage.insert(usage.size() - 1, operands_);
  }

 private:
  std::string operands_;
};

CLI::Validator whole_number() {
  const auto complain = [](const std::string& value) {
    return parse_unsigned(value) ? "" : "expected a whole number, not " + value;
  };
  return {complain, ""};
}

class CommandLine {
 public:
  // What follows "--" is kept from CLI11, which would take "[1,2]" for a list.
  explicit CommandLine(const Words& words) {
    const auto separator = std::find(words.begin(), words.end(), "--");
    own_words_.assign(words.begin(), separator);
    if (!own_words_.empty() && own_words_.front() == "help") {
      own_words_.erase(own_words_.begin());
      own_words_.emplace_back("--help");
    }
    if (separator != words.end()) program_words_.emplace(separator + 1, words.end());
    app_.set_version_flag("--version", "g1gc " G1GC_VERSION);
    app_.footer("Example:\n  g1gc run -- ./app --its-flag\nEach command has its own --help.");
    app_.require_subcommand(0, 1);
    app_.formatter(std::make_shared<Help>());
  }

  // Returns the command, to add flags to, and the request that they fill in.
  template <class Parameter, class Request = std::remove_cvref_t<Parameter>>
  std::pair<CLI::App&, Request&> add(const std::string& name, const std::string& summary,
                                     const std::string& examples, int (*perform)(Parameter),
                                     const std::string& program_usage = "-- PROGRAM...") {
    const auto request = std::make_shared<Request>();
    CLI::App& command = *app_.add_subcommand(name, summary)->footer("Example:\n" + examples);
    command.callback([&, request, perform] {
      if constexpr (requires { request->program; }) request->program.command = program_of(command);
      action_ = [request, perform] { return perform(*request); };
    });
    if constexpr (requires { request->program; }) {
      command.prefix_command()->formatter(std::make_shared<Help>(" " + program_usage));
    }
    if constexpr (requires { request->json; }) {
      command.add_flag("--json", request->json, "Prints the results as JSON");
    }
    return {command, *request};
  }

  // A flag for each option of the collector, but those that the command sets itself.
  void add_option_flags(CLI::App& command, Program& program,
                        const std::set<std::string_view>& fixed = {}) const {
    for (const Option& option : option_table()) {
      if (option.help.empty() || fixed.contains(option.name)) continue;
      const auto set = [&option, &program](const std::string& value) {
        program.variables[std::string(option.name)] = checked(option, value);
      };
      CLI::Option& flag =
          *command.add_option_function<std::string>(flag_of(option), set, help_of(option));
      flag.group("Collector options")->type_name("VALUE")->take_last();
      // Without a "--", the word after a switch is the program.
      if (option.kind == OptionKind::kSwitch) flag.expected(0, program_words_ ? 1 : 0);
    }
  }

  // The words after a program are its own, but flags may follow a process id.
  void allow_flags_after_pid(CLI::App& command) const {
    size_t next = 1;
    while (next < own_words_.size() && own_words_[next].starts_with('-')) {
      const CLI::Option* flag = command.get_option_no_throw(own_words_[next]);
      next += flag != nullptr && flag->get_items_expected_min() != 0 ? 2 : 1;
    }
    if (program_words_ || next >= own_words_.size() || !parse_unsigned(own_words_[next])) return;
    command.prefix_command(false)->allow_extras();
  }

  int perform() {
    try {
      app_.parse(Words(own_words_.rbegin(), own_words_.rend()));
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw Error(fmt::format("{} (see --help)", error.what()), kUsageError);
    }
    if (action_) return action_();
    fmt::print(stderr, "{}", app_.help());
    return kUsageError;
  }

 private:
  static std::string checked(const Option& option, const std::string& value) {
    if (option.kind == OptionKind::kSwitch && value.empty()) return "on";
    if (Options ignored; parse_option(option, value, ignored)) return value;
    FixedText<kKiB> accepted;
    describe_values(option, accepted);
    throw Error(fmt::format("bad value \"{}\" for {}; expected {}", value, flag_of(option),
                            accepted.view()),
                kUsageError);
  }

  Words program_of(const CLI::App& command) const {
    Words words = command.remaining();
    if (!words.empty() && words[0].starts_with('-')) {
      throw Error(fmt::format("unknown flag {} (see g1gc {} --help)", words[0], command.get_name()),
                  kUsageError);
    }
    if (!program_words_) return words;
    if (!words.empty()) words.emplace_back("--");
    words.insert(words.end(), program_words_->begin(), program_words_->end());
    return words;
  }

  CLI::App app_{"Runs unmodified programs under a garbage collector, and measures them.", "g1gc"};
  Words own_words_;
  std::optional<Words> program_words_;
  std::function<int()> action_;
};

void add_run(CommandLine& line) {
  auto [command, request] =
      line.add("run", "Runs a program under the collector, and sums up on stderr",
               "  g1gc run --pause-ms 2 --record app.g1gc -- ./app --its-flag", run);
  command.add_flag("-q,--quiet", request.quiet, "Prints no summary");
  line.add_option_flags(command, request.program);
  show_default(command, "--watch", "on");
}

void add_check(CommandLine& line) {
  auto [command, request] = line.add(
      "check", "Says whether a program hides pointers from the collector; exits with 23 if so",
      "  g1gc check -- ./app --a-typical-workload", check);
  line.add_option_flags(command, request.program, {"G1GC_MODE", "G1GC_FREE"});
  show_default(command, "--stress", "32k");
  show_default(command, "--sample", "1");
  show_default(command, "--watch", "on");
}

void add_leaks(CommandLine& line) {
  auto [command, request] = line.add(
      "leaks", "Lists the leaks of a program or a running process by stack; exits with 23 if any",
      "  g1gc leaks --suppressions known.supp -- ./app\n  g1gc leaks 4242", leaks,
      "(PID | -- PROGRAM...)");
  command
      .add_option("-s,--suppressions,--suppress", request.suppressions,
                  "A file of leak:PATTERN lines, or one such line; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command.add_option("--top", request.top, "How many stacks to print, or 0 for all; by default 20")
      ->check(whole_number());
  line.add_option_flags(command, request.program);
  line.allow_flags_after_pid(command);
  show_default(command, "--mode", "audit");
  show_default(command, "--sample", "1");
  show_default(command, "--watch", "on");
}

void add_stat(CommandLine& line) {
  auto [command, request] =
      line.add("stat", "Prints the heap and collections of a running process, a row per interval",
               "  g1gc stat 4242 --interval 500ms --count 10\n  g1gc stat 4242 --prometheus", stat);
  command.add_option("PID", request.pid, "The process")->required();
  const auto set_interval = [&interval_s = request.interval_s](const std::string& value) {
    Options parsed;
    parsed.period_s = 0;
    if (!parse_option(*find_option("G1GC_PERIOD_S"), value, parsed) || parsed.period_s == 0) {
      throw Error(fmt::format("bad interval \"{}\"; expected one such as 2, 500ms or 1m", value),
                  kUsageError);
    }
    interval_s = parsed.period_s;
  };
  command.add_option_function<std::string>("INTERVAL,-i,--interval", set_interval,
                                           "Seconds between rows, or such as 500ms; by default 1");
  command.add_option("COUNT,-n,--count", request.count, "Rows; by default until the process ends")
      ->check(whole_number());
  command.add_flag("--prometheus", request.prometheus, "Prints once, in Prometheus' text format")
      ->excludes("--json");
}

void add_collect(CommandLine& line) {
  auto [command, request] = line.add("collect", "Has a running process make a full collection",
                                     "  g1gc collect 4242", collect);
  command.add_option("PID", request.pid, "The process")->required();
}

void add_report(CommandLine& line) {
  auto [command, request] =
      line.add("report", "Makes one offline HTML page from a recorded run",
               "  g1gc run --record app.g1gc -- ./app\n  g1gc report app.g1gc -o app.html", report);
  command.add_option("FILE", request.recording, "The recording")->required();
  command.add_option("-o,--output", request.page, "The page; by default FILE.html");
  command.add_option("--trace", request.trace, "Also writes a Chrome trace to this file");
}

void add_compare(CommandLine& line) {
  auto [command, request] =
      line.add("compare", "Times a program under glibc and each collector, with no input or output",
               "  g1gc compare --runs 5 -- sh -c './app <input'", compare);
  command.add_option("-n,--runs", request.runs, "Runs of each; by default 3")
      ->check(CLI::Range(1, 1000));
  line.add_option_flags(command, request.program);
}

void add_doctor(CommandLine& line) {
  auto [command, request] =
      line.add("doctor", "Says what works on this machine, and for a program if one is named",
               "  g1gc doctor ./app", doctor, "[PROGRAM]");
  command.add_flag("--as-probe", request.as_probe)->group("");
}

int perform(const Words& words) {
  CommandLine line(words);
  add_run(line);
  add_check(line);
  add_leaks(line);
  add_stat(line);
  add_collect(line);
  add_report(line);
  add_compare(line);
  add_doctor(line);
  return line.perform();
}

}  // namespace
}  // namespace g1gc::cli

int main(int argc, char** argv) {
  using g1gc::cli::Error;
  try {
    return g1gc::cli::perform({argv + 1, argv + argc});
  } catch (const std::exception& failure) {
    fprintf(stderr, "g1gc: %s\n", g1gc::cli::printable(failure.what()).c_str());
    const auto* error = dynamic_cast<const Error*>(&failure);
    return error != nullptr ? error->status() : g1gc::cli::kFailure;
  }
}
