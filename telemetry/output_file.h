// A file that the user named in an option. It is opened for each write, by a path made absolute at
// start-up, so the program never sees a descriptor and may close its own or change directory.
//
// The first process to read the option owns the name. Any other appends ".PID" to it, unless it has
// a %p. Programs that the owner starts learn of it from a mark, "%oPID", on the variable's value.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <climits>
#include <string_view>

#include "base/format.h"
#include "base/function_ref.h"
#include "base/kept_descriptor.h"

namespace g1gc::telemetry {

class OutputFile {
 public:
  // `pattern` is the value of `variable`, and empty if the file is not wanted.
  OutputFile(std::string_view variable, std::string_view pattern, std::string_view program);

  bool wanted() const { return wanted_; }
  bool owned() const;
  bool written() const { return written_; }

  // Replaces the variable in `environment` by one with the absolute path and the owner's mark.
  void bequeath(char** environment) const;

  // The first write of a process empties the file, and the first failure prints a line. On the
  // collector's threads `kept`, if given, stands in for open().
  void append(std::string_view text, KeptDescriptor* kept = nullptr);

  // A descriptor or a negative errno value.
  long open();

  void restart_in_child();

 private:
  using Path = FixedText<PATH_MAX + NAME_MAX>;

  std::string_view pattern() const;
  void expand(Path& path) const;
  long write(std::string_view text, KeptDescriptor* kept);

  std::string_view variable_;
  std::string_view program_;
  Path setting_;  // VARIABLE=PATTERN%oPID
  size_t pattern_end_ = 0;
  pid_t owner_ = 0;
  int stream_ = -1;  // The program's descriptor, for names such as "stderr".
  bool wanted_;
  std::atomic<bool> written_{false};
  std::atomic<bool> complained_{false};
};

// Returns zero or a negative errno value.
long write_all(int descriptor, std::string_view text);

// Runs `write`, which returns zero or a negative errno value, and once more with a descriptor table
// of its own if the program's is full.
long with_spare_descriptors(FunctionRef<long()> write);

}  // namespace g1gc::telemetry
