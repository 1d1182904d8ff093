#include "telemetry/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/check.h"
#include "base/parse.h"
#include "base/range.h"
#include "base/seccomp.h"
#include "base/service_thread.h"
#include "base/syscall.h"

namespace g1gc::telemetry {
namespace {

constexpr std::string_view kOwnerMark = "%o";

pid_t process_id() { return static_cast<pid_t>(sys::call(SYS_getpid)); }

// The number that is all of `text` from `start` on, or -1.
int number_at(std::string_view text, size_t start) {
  text.remove_prefix(start);
  return static_cast<int>(parse_unsigned(text).value_or(-1));
}

// Removes the mark from `pattern`. Without one, this process is the owner.
pid_t take_owner(std::string_view& pattern) {
  const size_t mark = pattern.rfind(kOwnerMark);
  const pid_t owner = mark == pattern.npos ? -1 : number_at(pattern, mark + kOwnerMark.size());
  if (owner < 0) return process_id();
  pattern.remove_suffix(pattern.size() - mark);
  return owner;
}

// Opened by name, these would be emptied, and would mean nothing on the collector's threads.
int stream_named(std::string_view name) {
  constexpr std::string_view kNumbered = "/dev/fd/";
  if (is_listed(name, "stdout /dev/stdout -", ' ')) return STDOUT_FILENO;
  if (is_listed(name, "stderr /dev/stderr", ' ')) return STDERR_FILENO;
  return name.starts_with(kNumbered) ? number_at(name, kNumbered.size()) : -1;
}

void append_working_directory(Text& pattern) {
  std::array<char, PATH_MAX> directory{};
  if (sys::call(SYS_getcwd, directory.data(), directory.size()) < 0) return;
  for (const char letter : std::string_view(directory.data())) {
    pattern << letter << (letter == '%' ? "%" : "");
  }
  pattern << '/';
}

bool is_device_or_pipe(const char* path) {
  struct stat status {};
  return sys::call(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && !S_ISREG(status.st_mode);
}

bool is_in_private_folder(std::string_view path) {
  FixedText<PATH_MAX> folder;
  folder << std::string_view(path.data(), path.rfind('/') + 1);
  struct stat status {};
  return sys::call(SYS_newfstatat, AT_FDCWD, folder.c_str(), &status, 0) == 0 &&
         status.st_uid == sys::call(SYS_geteuid) && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

OutputFile::OutputFile(std::string_view variable, std::string_view pattern,
                       std::string_view program)
    : variable_(variable), program_(program), wanted_(!pattern.empty()) {
  if (!wanted_) return;
  owner_ = take_owner(pattern);
  stream_ = stream_named(pattern);
  setting_ << variable << '=';
  if (stream_ < 0 && !pattern.starts_with('/')) append_working_directory(setting_);
  pattern_end_ = (setting_ << pattern).size();
  setting_ << kOwnerMark << owner_;
}

bool OutputFile::owned() const { return wanted_ && owner_ == process_id(); }

std::string_view OutputFile::pattern() const {
  return {setting_.c_str() + variable_.size() + 1, setting_.c_str() + pattern_end_};
}

void OutputFile::bequeath(char** environment) const {
  if (!wanted_) return;
  const std::string_view prefix(setting_.c_str(), variable_.size() + 1);
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (std::string_view(*environment).starts_with(prefix)) {
      *environment = const_cast<char*>(setting_.c_str());
    }
  }
}

void OutputFile::expand(Path& path) const {
  bool is_own_name = owned();
  for (std::string_view rest = pattern(); !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with("%p")) {
      path << process_id();
      is_own_name = true;
    } else if (rest.starts_with("%e")) {
      path << program_;
    } else {
      path << rest.front();
      if (!rest.starts_with("%%")) continue;
    }
    rest.remove_prefix(1);
  }
  if (!is_own_name && stream_ < 0 && !is_device_or_pipe(path.c_str())) path << '.' << process_id();
}

long OutputFile::open() {
  Path path;
  expand(path);
  // O_NONBLOCK, so that a pipe with no reader cannot hold up the collector.
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
  const long descriptor =
      sys::call(SYS_openat, AT_FDCWD, path.c_str(), flags | (written_ ? 0 : O_TRUNC), 0666);
  if (descriptor >= 0) written_ = true;
  return descriptor;
}

void OutputFile::keep_open(Loss loss) {
  if (stream_ >= 0 || !(written_ || owned())) return;
  Path path;
  expand(path);
  if (written_ || loss == Loss::kRoot || is_in_private_folder(path.view())) {
    kept_.get([this] { return open(); });
  }
}

long OutputFile::write(std::string_view text) {
  if (stream_ >= 0) {
    written_ = true;
    return write_all(ProgramDescriptor(stream_).get(), text);
  }
  return write_through(
      kept_, [this] { return open(); }, text);
}

void OutputFile::append(std::string_view text) {
  const long result = write(text);
  if (result == 0 || complained_.exchange(true)) return;
  Path path;
  expand(path);
  FixedText<kKiB> message;
  message << variable_ << ": cannot write " << Printable{path.view()} << ": "
          << strerrordesc_np(static_cast<int>(-result));
  print_diagnostic(message.view());
}

void OutputFile::restart_in_child() {
  written_ = false;
  complained_ = false;
}

long write_all(int descriptor, std::string_view text) {
  if (descriptor < 0) return descriptor;
  while (!text.empty()) {
    const long bytes = sys::call(SYS_write, descriptor, text.data(), text.size());
    if (bytes < 0 && bytes != -EINTR) return bytes;
    text.remove_prefix(std::max(bytes, 0L));
  }
  return 0;
}

long write_through(KeptDescriptor& kept, FunctionRef<long()> open, std::string_view text) {
  if (ServiceThread::is_current()) return write_all(kept.get(open), text);
  return with_spare_descriptors([&] {
    const int descriptor = static_cast<int>(open());
    const long result = write_all(descriptor, text);
    if (descriptor >= 0) sys::call(SYS_close, descriptor);
    return result;
  });
}

long with_spare_descriptors(FunctionRef<long()> write) {
  static constinit ServiceThread helper;
  static constinit std::atomic<bool> helper_busy{false};
  struct Job {
    FunctionRef<long()> write;
    long result;
  } job{write, write()};
  if (job.result != -EMFILE || helper_busy.exchange(true)) return job.result;
  const auto run = [](void* argument) {
    auto& again = *static_cast<Job*>(argument);
    again.result = again.write();
  };
  vet_system_calls();
  if (helper.start(run, &job)) helper.join();
  helper_busy = false;
  return job.result;
}

}  // namespace g1gc::telemetry
