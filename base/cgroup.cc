#include "base/cgroup.h"

#include <fcntl.h>

#include <climits>

#include "base/format.h"
#include "base/parse.h"
#include "base/proc.h"
#include "base/syscall.h"

namespace g1gc {
namespace {

using Path = FixedText<PATH_MAX>;

void read_lines(std::string_view directory, std::string_view file,
                FunctionRef<void(std::string_view)> visit) {
  Path path;
  path << directory << '/' << file;
  if (path.truncated()) return;
  const long descriptor = sys::call(SYS_openat, AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  proc::for_each_line(static_cast<int>(descriptor), visit);
  sys::call(SYS_close, descriptor);
}

std::string_view column_of(std::string_view line, int column) {
  while (column-- > 0) take_until(line, ' ');
  return take_until(line, ' ');
}

// The mount table writes blanks and backslashes as three octal digits.
void append_unescaped(std::string_view field, Text& out) {
  out << take_until(field, '\\');
  while (field.size() >= 3) {
    out << static_cast<char>(parse_unsigned(field.substr(0, 3), 8).value_or('?'));
    field.remove_prefix(3);
    out << take_until(field, '\\');
  }
}

// Lines are "ID:CONTROLLERS:PATH". Version 2 has only the controllers that version 1 does not list.
bool find_membership(std::string_view root, std::string_view controller, Text& group) {
  bool is_v2 = true;
  read_lines(root, "proc/thread-self/cgroup", [&](std::string_view line) {
    take_until(line, ':');
    const std::string_view controllers = take_until(line, ':');
    const bool is_v1 = is_listed(controller, controllers, ',');
    if (!is_v1 && !(is_v2 && controllers.empty())) return;
    is_v2 = !is_v1;
    group.clear();
    group << line << (line.ends_with('/') ? "" : "/");
  });
  return is_v2;
}

}  // namespace

std::optional<uint64_t> Cgroup::number(std::string_view file, int column) const {
  std::optional<uint64_t> result;
  read_lines(directory, file,
             [&](std::string_view line) { result = parse_unsigned(column_of(line, column)); });
  return result;
}

uint64_t Cgroup::statistic(std::string_view file, std::string_view key) const {
  uint64_t result = 0;
  read_lines(directory, file, [&](std::string_view line) {
    if (take_until(line, ' ') == key) result = parse_unsigned(line).value_or(0);
  });
  return result;
}

void for_each_cgroup(std::string_view root, std::string_view controller,
                     FunctionRef<void(const Cgroup&)> visit) {
  Path group;
  const bool is_v2 = find_membership(root, controller, group);
  // A group outside the process's cgroup namespace is not mounted in it.
  if (group.view().starts_with("/../")) return;

  // Lines are "ID PARENT DEVICE SUBTREE PLACE ... - TYPE SOURCE OPTIONS". The last that fits wins,
  // as it may cover an earlier one.
  Path directory;
  size_t top_size = 0;
  read_lines(root, "proc/thread-self/mountinfo", [&](std::string_view line) {
    const std::string_view tail = line.substr(std::min(line.find(" - "), line.size()));
    if (column_of(tail, 2) != (is_v2 ? "cgroup2" : "cgroup")) return;
    if (!is_v2 && !is_listed(controller, column_of(tail, 4), ',')) return;
    Path subtree;
    append_unescaped(column_of(line, 3), subtree);
    if (!subtree.view().ends_with('/')) subtree << '/';
    if (!group.view().starts_with(subtree.view())) return;
    directory.clear();
    append_unescaped(column_of(line, 4), directory << root);
    top_size = directory.size();
    directory << '/' << group.view().substr(subtree.size());
  });
  if (directory.truncated()) return;

  for (std::string_view path = directory.view(); path.size() > top_size;) {
    path = path.substr(0, path.rfind('/'));
    visit({path, is_v2});
  }
}

}  // namespace g1gc
