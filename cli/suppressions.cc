#include "cli/suppressions.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/parse.h"
#include "cli/error.h"
#include "cli/file.h"

namespace g1gc::cli {
namespace {

// `*` is any text, `^` and `$` are the ends, and all else is itself, as in "operator[]".
std::string glob_of(std::string_view pattern) {
  const bool at_start = pattern.starts_with('^');
  if (at_start) pattern.remove_prefix(1);
  const bool at_end = pattern.ends_with('$');
  if (at_end) pattern.remove_suffix(1);
  std::string glob = at_start ? "" : "*";
  for (const char letter : pattern) {
    if (letter != '*') glob += '\\';
    glob += letter;
  }
  return at_end ? glob : glob + '*';
}

}  // namespace

Suppressions::Suppressions(const std::vector<std::string>& sources) {
  for (const std::string& source : sources) {
    if (!add(source)) add_file(source);
  }
}

bool Suppressions::add(std::string_view line) {
  if (!is_listed(trimmed(take_until(line, ':')), "leak", ' ')) return false;
  const std::string_view pattern = trimmed(take_until(line, '#'));
  if (!pattern.empty()) globs_.push_back(glob_of(pattern));
  return !pattern.empty();
}

void Suppressions::add_file(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const std::string text = read_file(path);
  if (text.find('\0') != std::string::npos) {
    throw Error(fmt::format("{} is not UTF-8 text; save it as such", path), kUsageError);
  }
  std::string_view rest = text;
  if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
  for (int number = 1; !rest.empty(); ++number) {
    for (std::string_view lines = take_until(rest, '\n'); !lines.empty();) {
      const std::string_view line = trimmed(take_until(lines, '\r'));
      if (line.empty() || line.starts_with('#') || add(line)) continue;
      throw Error(fmt::format("{}:{}: expected leak:PATTERN or a # comment, not \"{}\"", path,
                              number, line.substr(0, 60)),
                  kUsageError);
    }
  }
}

bool Suppressions::match(const std::vector<Frame>& stack) const {
  const auto is_suppressed = [this](const std::string& name) {
    return !name.empty() && std::any_of(globs_.begin(), globs_.end(), [&](const std::string& glob) {
      return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
    });
  };
  return std::any_of(stack.begin(), stack.end(), [&](const Frame& frame) {
    return is_suppressed(frame.function) || is_suppressed(frame.file) ||
           is_suppressed(frame.module);
  });
}

}  // namespace g1gc::cli
