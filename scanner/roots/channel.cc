#include "scanner/roots/channel.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/format.h"
#include "base/page_vector.h"
#include "base/proc.h"
#include "base/service_thread.h"
#include "base/syscall.h"
#include "scanner/task_list.h"
#include "scanner/world.h"

namespace g1gc::scanner {
namespace {

using Kind = Channel::Kind;

bool is_channel(const struct stat& status, const Channel& channel) {
  return status.st_ino == channel.id &&
         (channel.kind == Kind::kPipe ? S_ISFIFO(status.st_mode) : S_ISSOCK(status.st_mode));
}

// The main thread may have exited, so the descriptors are those of any that is stopped.
void append_descriptor_directory(Text& path) {
  path << "self/task/" << listed_id(stopped_threads().front().id) << "/fd/";
}

long stat_descriptor(int descriptor, struct stat& status) {
  FixedText<48> path;
  append_descriptor_directory(path);
  path << descriptor;
  return proc::stat(path.c_str(), status);
}

constinit PageVector<Channel> open_pipes;

bool list_open_pipes() {
  open_pipes.clear();
  FixedText<48> path;
  append_descriptor_directory(path);
  const auto directory = static_cast<int>(proc::open(path.c_str()));
  bool complete = true;
  const bool listed = proc::for_each_number(directory, [&](int descriptor) {
    struct stat status {};
    complete &= stat_descriptor(descriptor, status) == 0;
    if (S_ISFIFO(status.st_mode)) complete &= open_pipes.push_back({status.st_ino, descriptor});
  });
  sys::call(SYS_close, directory);
  return listed && complete;
}

uint64_t read_pending_signals() {
  uint64_t pending = 0;
  for (const StoppedThread& thread : stopped_threads()) {
    const TaskStatus status = read_task_status(thread.id);
    pending |= status.pending | status.pending_for_process;
  }
  return pending;
}

}  // namespace

std::optional<Channel> Channel::of(int descriptor) {
  struct stat status {};
  if (sys::call(SYS_fstat, descriptor, &status) != 0) return std::nullopt;
  if (S_ISFIFO(status.st_mode)) return Channel{status.st_ino, descriptor, Kind::kPipe};
  if (!S_ISSOCK(status.st_mode)) return std::nullopt;
  int domain = AF_UNIX;
  socklen_t size = sizeof domain;
  sys::call(SYS_getsockopt, descriptor, SOL_SOCKET, SO_DOMAIN, &domain, &size);
  if (domain != AF_UNIX) return std::nullopt;
  return Channel{status.st_ino, descriptor, Kind::kSocket};
}

std::optional<size_t> Channel::unread_bytes() {
  if (descriptor < 0) return std::nullopt;
  const ProgramDescriptor usable(descriptor);
  if (usable.get() < 0) return std::nullopt;
  struct stat status {};
  const long result = sys::call(SYS_fstat, usable.get(), &status);
  if (result == -EBADF || (result == 0 && !is_channel(status, *this))) descriptor = -1;
  int bytes = 0;
  const unsigned long request = kind == Kind::kPipe ? FIONREAD : SIOCOUTQ;
  if (result != 0 || descriptor < 0 || sys::call(SYS_ioctl, usable.get(), request, &bytes) != 0) {
    return std::nullopt;
  }
  return bytes;
}

std::optional<size_t> ChannelSurvey::unread_bytes(Channel& channel) {
  if (stopped_threads().empty()) return std::nullopt;
  if (channel.kind == Kind::kSignals) {
    if (!pending_signals_) pending_signals_ = read_pending_signals();
    return (channel.id & *pending_signals_) == 0 ? std::optional<size_t>(0) : std::nullopt;
  }
  // Borrowing some other file that has taken the number might disturb it.
  if (channel.descriptor >= 0) {
    struct stat status {};
    const long result = stat_descriptor(channel.descriptor, status);
    if (result != 0 && result != -ENOENT) return std::nullopt;
    if (!is_channel(status, channel)) channel.descriptor = -1;
  }
  if (channel.descriptor < 0 && channel.kind == Kind::kPipe && thorough_) {
    if (!has_open_pipes_) has_open_pipes_ = thorough_ = list_open_pipes();
    if (!has_open_pipes_) return std::nullopt;
    const Channel* other = std::find_if(open_pipes.begin(), open_pipes.end(),
                                        [&](const Channel& pipe) { return pipe.is_same(channel); });
    if (other == open_pipes.end()) return 0;
    channel.descriptor = other->descriptor;
  }
  return channel.unread_bytes();
}

}  // namespace g1gc::scanner
