// What ends a command early. main() prints it as one line.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace g1gc::cli {

inline constexpr int kFailure = 1;
inline constexpr int kUsageError = 2;

class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, int status = kFailure)
      : std::runtime_error(message), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

// "WHAT: " and the meaning of errno.
inline Error system_error(std::string_view what, int status = kFailure) {
  return Error(fmt::format("{}: {}", what, std::strerror(errno)), status);
}

}  // namespace g1gc::cli
