#include "cli/target.h"

#include <fcntl.h>
#include <sys/file.h>

#include <chrono>
#include <climits>
#include <fstream>
#include <thread>

#include "base/parse.h"
#include "cli/error.h"
#include "cli/file.h"

namespace g1gc::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using telemetry::Request;

constexpr auto kRetryInterval = 5ms;
constexpr auto kChannelTimeout = 1s;  // It may have just started, or be replacing its threads.
constexpr auto kReplyTimeout = 120s;

// What is under /proc can vanish at any moment, and then reads as empty.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    entries.push_back(*entry);
  }
  return entries;
}

std::string contents_of(const fs::path& file) {
  std::string text;
  std::getline(std::ifstream(file), text, '\0');
  return text;
}

bool leads_to(const fs::path& link, std::string_view name) {
  std::error_code ignored;
  return telemetry::is_memory_file(fs::read_symlink(link, ignored).string(), name);
}

fs::path find_memory_file(const fs::path& task, std::string_view name) {
  for (const fs::path& link : entries_of(task / "fd")) {
    if (leads_to(link, name)) return link;
  }
  return {};
}

}  // namespace

Target::Target(const std::string& pid) {
  const uint64_t number = parse_unsigned(trimmed(pid)).value_or(0);
  if (number == 0 || number > INT_MAX) {
    throw Error(fmt::format("expected a process id, not \"{}\"", pid), kUsageError);
  }
  pid_ = static_cast<pid_t>(number);
  if (has_ended()) throw Error(fmt::format("there is no process {}", pid_));
  if (access((folder() / "fd").c_str(), R_OK) != 0) {
    throw Error(fmt::format(
        "process {} is another user's, or has changed its user; run g1gc as root", pid_));
  }
  if (!find_memory_file(folder(), telemetry::kResultsName).empty()) {
    std::ifstream(folder() / "task" / std::to_string(pid_) / "children") >> pid_;
  }
}

fs::path Target::folder() const { return fmt::format("/proc/{}", pid_); }

// As ps shows it, or 'X' if it is gone.
char Target::run_state() const {
  const std::string status = contents_of(folder() / "stat");
  return status.empty() ? 'X' : status.at(status.rfind(')') + 2);
}

// A process shows as a zombie as soon as its first thread has ended.
bool Target::has_ended() const {
  const char state = run_state();
  return state == 'X' || (state == 'Z' && entries_of(folder() / "task").size() <= 1);
}

fs::path Target::find_channel() const {
  for (const fs::path& task : entries_of(folder() / "task")) {
    if (contents_of(task / "comm") != "g1gc\n") continue;
    fs::path channel = find_memory_file(task, telemetry::kChannelName);
    if (!channel.empty()) return channel;
  }
  return {};
}

// Empty if the process has ended.
fs::path Target::await_channel() const {
  for (auto waited = 0ms; waited < kChannelTimeout; waited += kRetryInterval) {
    fs::path channel = find_channel();
    if (!channel.empty() || has_ended()) return channel;
    std::this_thread::sleep_for(kRetryInterval);
  }
  if (contents_of(folder() / "maps").find("libg1gc") == std::string::npos) {
    throw Error(fmt::format(
        "process {} does not run under the collector; start it with g1gc run or LD_PRELOAD", pid_));
  }
  throw Error(fmt::format(
      "process {} has not needed the collector yet; start it with G1GC_WATCH=on or g1gc run to "
      "reach it at any time",
      pid_));
}

// Nothing if the channel closes first.
std::optional<Json> Target::exchange(const fs::path& path, Request request) const {
  const Descriptor channel(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (channel.get() < 0 && errno != ENOENT && !has_ended()) {
    throw system_error(fmt::format("cannot reach process {}", pid_));
  }
  if (channel.get() < 0) return std::nullopt;
  const auto await_idle = [&] {
    for (auto waited = 0ms; waited < kReplyTimeout; waited += kRetryInterval) {
      Request pending = Request::kNone;
      if (pread(channel.get(), &pending, sizeof pending, 0) <= 0) return true;
      if (pending == Request::kNone) return true;
      if (!leads_to(path, telemetry::kChannelName)) return false;
      if (run_state() == 'T') throw Error(fmt::format("process {} is stopped", pid_));
      std::this_thread::sleep_for(kRetryInterval);
    }
    throw Error(fmt::format("process {} does not answer", pid_));
  };
  // Askers take turns, and one that was killed may have left its request behind.
  flock(channel.get(), LOCK_EX);
  if (!await_idle() || write(channel.get(), &request, sizeof request) < 0 || !await_idle()) {
    return std::nullopt;
  }
  const std::string name = fmt::format("process {}", pid_);
  Json state = Json::parse(channel.read_all(name), nullptr, false);
  if (!state.is_object()) throw Error(name + " had no memory for its answer");
  check_version(state, name);
  return state;
}

std::optional<Json> Target::try_ask(Request request) const {
  for (fs::path channel; !(channel = await_channel()).empty();) {
    if (std::optional<Json> state = exchange(channel, request)) return state;
    std::this_thread::sleep_for(kRetryInterval);
  }
  return std::nullopt;
}

Json Target::ask(Request request) const {
  std::optional<Json> state = try_ask(request);
  if (!state) throw Error(fmt::format("process {} has ended", pid_));
  return std::move(*state);
}

}  // namespace g1gc::cli
