// A running process that has the library loaded. See telemetry/channel.h for the other end.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

#include "cli/records.h"
#include "telemetry/protocol.h"

namespace g1gc::cli {

class Target {
 public:
  // The id of a `g1gc run` stands for its program. Throws, saying why, if it cannot be reached.
  explicit Target(const std::string& pid);

  pid_t pid() const { return pid_; }

  // Its state record after acting on `request`, or nothing if it has ended.
  std::optional<Json> try_ask(telemetry::Request request) const;
  Json ask(telemetry::Request request) const;

 private:
  std::filesystem::path folder() const;
  char run_state() const;
  bool has_ended() const;
  std::filesystem::path find_channel() const;
  std::filesystem::path await_channel() const;
  std::optional<Json> exchange(const std::filesystem::path& path, telemetry::Request request) const;

  pid_t pid_ = 0;
};

}  // namespace g1gc::cli
