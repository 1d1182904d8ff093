#include "cli/launcher.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <map>

#include "base/clock.h"
#include "base/option_table.h"
#include "base/parse.h"
#include "cli/error.h"
#include "cli/file.h"
#include "cli/signal_relay.h"
#include "cli/text.h"
#include "telemetry/protocol.h"

namespace g1gc::cli {
namespace {

// A shell's.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;
constexpr int kSignalBase = 128;

using Environment = std::map<std::string, std::string>;

// The library would say so only once the program is running, and that run would be lost.
void check_output(std::string_view variable, const std::filesystem::path& file) {
  const std::string folder = file.parent_path();
  if (folder.empty() || folder.find('%') != std::string::npos) return;
  if (access(file.c_str(), W_OK) == 0 || access(folder.c_str(), W_OK | X_OK) == 0) return;
  throw system_error(fmt::format("{}: cannot write {}", variable, file.string()), kUsageError);
}

void check_options(const Environment& changes) {
  const auto check = [](const std::string& entry) {
    Options parsed;
    FixedText<kOptionErrorBytes> error;
    if (!apply_variable(entry, parsed, error)) throw Error(error.c_str(), kUsageError);
    for (const Option& option : option_table()) {
      if (option.kind == OptionKind::kPath && !option.help.empty())
        check_output(option.name, parsed.*option.text);
    }
  };
  for (const auto& [name, value] : changes) check(fmt::format("{}={}", name, value));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view rest = *entry;
    if (!changes.contains(std::string(take_until(rest, '=')))) check(*entry);
  }
}

void add_preload(const Program& program, Environment& changes) {
  const auto prepend = [&](const std::string& name, const std::string& item) {
    const std::string others = program.variable(name);
    changes[name] = others.empty() ? item : item + ':' + others;
  };
  const std::filesystem::path library = library_path();
  if (library.string().find_first_of(":;") != std::string::npos) {
    throw Error(fmt::format("the loader cannot use {}: its path has a : or ;", library.string()));
  }
  // LD_PRELOAD is split at blanks, and LD_LIBRARY_PATH is not.
  const bool has_blank = library.string().find(' ') != std::string::npos;
  if (has_blank) prepend("LD_LIBRARY_PATH", library.parent_path());
  prepend("LD_PRELOAD", has_blank ? library.filename() : library);
}

// In the child. Returns only on failure.
void execute(std::vector<std::string> command, const Environment& changes, Streams streams) {
  for (const auto& [name, value] : changes) setenv(name.c_str(), value.c_str(), 1);
  if (streams == Streams::kOutputToStderr) dup2(STDERR_FILENO, STDOUT_FILENO);
  if (streams == Streams::kSilent) {
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null, stream);
  }
  std::vector<char*> arguments(command.size() + 1);
  std::transform(command.begin(), command.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  execvp(arguments[0], arguments.data());
}

pid_t start(const Program& program, const Environment& changes, Streams streams,
            const SignalRelay& relay) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_error("cannot make a pipe");
  const Descriptor failure(ends[0]);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    relay.restore();
    execute(program.command, changes, streams);
    _exit(write(ends[1], &errno, sizeof errno) < 0 ? kFailure : kNotFound);
  }
  close(ends[1]);
  if (child < 0) throw system_error("cannot start a process");
  int error = 0;
  if (read(failure.get(), &error, sizeof error) <= 0) return child;
  waitpid(child, nullptr, 0);
  errno = error;
  throw system_error("cannot run " + program.command[0],
                     error == ENOENT ? kNotFound : kCannotExecute);
}

std::vector<Json> last_states(std::string_view lines, pid_t first) {
  std::map<std::pair<bool, pid_t>, Json> by_process;
  while (!lines.empty()) {
    Json state = Json::parse(take_until(lines, '\n'), nullptr, false);
    if (!state.is_object()) continue;  // Its writer was killed.
    check_version(state, "the library");
    const pid_t pid = state.at("pid");
    Json& last = by_process[{pid != first, pid}];
    if (last.is_null() || !last.at("final").get<bool>()) last = std::move(state);
  }
  std::vector<Json> states;
  states.reserve(by_process.size());
  for (auto& [process, state] : by_process) states.push_back(std::move(state));
  return states;
}

}  // namespace

const Json* Outcome::own_state() const {
  return !states.empty() && states.front().at("pid") == pid ? &states.front() : nullptr;
}

int Outcome::exit_status() const {
  return WIFSIGNALED(wait_status) ? kSignalBase + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

std::string Outcome::describe_end() const {
  if (!WIFSIGNALED(wait_status)) return fmt::format("exited with status {}", exit_status());
  const char* name = sigabbrev_np(WTERMSIG(wait_status));
  return name != nullptr ? fmt::format("was killed by SIG{}", name)
                         : fmt::format("was killed by signal {}", WTERMSIG(wait_status));
}

std::vector<std::string> Outcome::caveats() const {
  std::vector<std::string> lines;
  if (wait_status != 0) lines.push_back("the program " + describe_end());
  for (const Json& state : states) {
    const std::string name = fmt::format("{} (pid {})", printable(decoded(state.at("program"))),
                                         to_text(state.at("pid")));
    if (state.at("final") == false) {
      lines.push_back(fmt::format("{} had not reached its exit; its figures are as of {:.1f} s",
                                  name, state.at("time_ms").get<double>() / 1000));
    }
    if (const uint64_t skipped = state.at("statistics").at("collections").at("skipped")) {
      lines.push_back(fmt::format("{} had to skip {}; --log stderr says why", name,
                                  format_count(skipped, "collection")));
    }
  }
  return lines;
}

std::filesystem::path library_path() {
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* relative : {".", G1GC_LIBRARY_FROM_PROGRAM}) {
    std::filesystem::path library = (folder / relative / "libg1gc.so").lexically_normal();
    if (exists(library)) return library;
  }
  throw Error(fmt::format("libg1gc.so is neither in {} nor in {} from there", folder.string(),
                          G1GC_LIBRARY_FROM_PROGRAM));
}

Outcome launch(const Program& program, const Launch& how) {
  if (program.command.empty()) throw Error("no program to run; name it after --", kUsageError);
  const Descriptor results(memfd_create(telemetry::kResultsName, MFD_CLOEXEC));
  if (results.get() < 0) throw system_error("cannot make a memory file");
  Environment changes = program.variables;
  check_options(changes);
  if (how.preload) {
    add_preload(program, changes);
    changes["G1GC_RESULTS"] = fmt::format("/proc/{}/fd/{}", getpid(), results.get());
  }
  if (how.wait_for_children) prctl(PR_SET_CHILD_SUBREAPER, 1);

  SignalRelay relay;
  const int64_t start_ns = now_ns();
  Outcome outcome;
  outcome.pid = start(program, changes, how.streams, relay);
  rusage usage{};
  outcome.wait_status = relay.wait_for(outcome.pid, usage);
  outcome.seconds = to_ms(now_ns() - start_ns) / 1000;
  outcome.interrupted = relay.interrupted();
  outcome.peak_resident_bytes = usage.ru_maxrss * kKiB;
  if (how.wait_for_children) relay.wait_for_orphans(3 * kNsPerSecond);
  outcome.states = last_states(results.read_all("the results"), outcome.pid);
  return outcome;
}

Outcome launch_with_stacks(Program program, bool keep_stdout_free) {
  program.set_default("G1GC_SAMPLE", "1");
  program.set_default("G1GC_WATCH", "on");
  Outcome outcome =
      launch(program, {.streams = keep_stdout_free ? Streams::kOutputToStderr : Streams::kInherited,
                       .wait_for_children = true});
  if (outcome.own_state() != nullptr) return outcome;
  throw Error(explain_missing_state(program, outcome), std::max(outcome.exit_status(), kFailure));
}

std::string explain_missing_state(const Program& program, const Outcome& outcome) {
  const std::string name = printable(program.command[0]);
  if (WIFSIGNALED(outcome.wait_status)) {
    return fmt::format("{} {} before it saved any figures", name, outcome.describe_end());
  }
  return fmt::format(
      "{} left no figures: it did not load the library or is excluded (see g1gc doctor)", name);
}

void exit_like(const Outcome& outcome) {
  if (WIFSIGNALED(outcome.wait_status)) {
    const int number = WTERMSIG(outcome.wait_status);
    prctl(PR_SET_DUMPABLE, 0);  // Our core would replace the program's.
    signal(number, SIG_DFL);
    raise(number);
  }
  exit(outcome.exit_status());
}

}  // namespace g1gc::cli
