#include "scanner/task_list.h"

#include <sys/stat.h>

#include <string_view>

#include "base/format.h"
#include "base/kept_descriptor.h"
#include "base/proc.h"

namespace g1gc::scanner {
namespace {

using LineVisitor = FunctionRef<void(std::string_view)>;

// They differ if /proc belongs to an outer pid namespace.
struct Ids {
  pid_t listed = 0;
  pid_t own = 0;
};

constinit bool lists_own_ids = true;
constinit Ids being_visited;

long open_directory() {
  proc::for_each_line("self/status", [](std::string_view line) {
    if (proc::take_field(line, ':') == "NSpid") lists_own_ids = line.rfind('\t') == 0;
  });
  return proc::open("self/task");
}

constinit KeptDescriptor directory{open_directory};

void read_task_file(pid_t listed_id, std::string_view name, LineVisitor visit) {
  FixedText<48> path;
  path << "self/task/" << listed_id << "/" << name;
  proc::for_each_line(path.c_str(), visit);
}

// Zero if the thread is gone.
pid_t own_id(pid_t listed_id) {
  if (lists_own_ids) return listed_id;
  pid_t innermost = 0;
  read_task_file(listed_id, "status", [&](std::string_view line) {
    if (proc::take_field(line, ':') != "NSpid") return;
    while (!line.empty()) innermost = static_cast<pid_t>(proc::take_number(line, 10, '\t'));
  });
  return innermost;
}

}  // namespace

pid_t listed_id(pid_t id) {
  if (lists_own_ids) return id;
  if (being_visited.own == id) return being_visited.listed;
  pid_t found = 0;
  const bool listed = for_each_task([&](pid_t other) {
    if (other == id) found = being_visited.listed;
  });
  return listed ? found : 0;
}

size_t count_tasks() {
  struct stat status {};
  return sys::call(SYS_fstat, directory.get(), &status) == 0 ? status.st_nlink - 2 : 0;
}

bool for_each_task(FunctionRef<void(pid_t)> visit) {
  return proc::for_each_number(directory.get(), [&](pid_t listed) {
    being_visited = {listed, own_id(listed)};
    if (being_visited.own != 0) visit(being_visited.own);
    being_visited = {};
  });
}

TaskStatus read_task_status(pid_t id) {
  TaskStatus status;
  read_task_file(listed_id(id), "status", [&](std::string_view line) {
    const std::string_view label = proc::take_field(line, ':');
    if (label == "State") status.runnable = proc::take_field(line) == "R";
    if (label == "FDSize") status.has_descriptors = proc::take_number(line) != 0;
    if (label == "SigPnd") status.pending = proc::take_number(line, 16);
    if (label == "ShdPnd") status.pending_for_process = proc::take_number(line, 16);
    if (label == "SigBlk") status.blocked = proc::take_number(line, 16);
  });
  return status;
}

bool is_inert_task(pid_t id) {
  constexpr uint64_t kExiting = 0x4;
  constexpr uint64_t kIoWorker = 0x10;
  constexpr int kFieldsBetweenNameAndFlags = 6;
  uint64_t flags = 0;
  // The name can hold brackets and newlines, so only the last line's last bracket counts.
  read_task_file(listed_id(id), "stat", [&](std::string_view line) {
    line.remove_prefix(line.rfind(')') + 1);
    for (int field = 0; field < kFieldsBetweenNameAndFlags; ++field) proc::take_field(line);
    flags = proc::take_number(line);
  });
  return (flags & (kExiting | kIoWorker)) != 0;
}

}  // namespace g1gc::scanner
