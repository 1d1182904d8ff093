// Leaks that the user knows of, in LeakSanitizer's format: a `leak:PATTERN` a line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/symbolizer.h"

namespace g1gc::cli {

class Suppressions {
 public:
  // Each source is a file, or itself a `leak:PATTERN`. Throws at the first bad line.
  explicit Suppressions(const std::vector<std::string>& sources);

  // Whether a pattern occurs in the function, file or module of any frame.
  bool match(const std::vector<Frame>& stack) const;

 private:
  bool add(std::string_view line);
  void add_file(const std::string& path);

  std::vector<std::string> globs_;
};

}  // namespace g1gc::cli
