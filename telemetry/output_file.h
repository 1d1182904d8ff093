// A file that the user named in an option. Its path is made absolute at start-up, and only the
// collector's threads keep it open, so the program may close descriptors or change directory.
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

// What the program is about to give up.
enum class Loss { kUser, kRoot };

class OutputFile {
 public:
  // `pattern` is the value of `variable`, and empty if the file is not wanted.
  OutputFile(std::string_view variable, std::string_view pattern, std::string_view program);

  bool wanted() const { return wanted_; }
  bool owned() const;
  bool written() const { return written_; }

  // Replaces the variable in `environment` by one with the absolute path and the owner's mark.
  void bequeath(char** environment) const;

  // The first write of a process empties the file, and the first failure prints a line.
  void append(std::string_view text);

  // On the collector's thread: opens the file now, unless the program can later do so as whoever
  // it becomes. Creating it would then only stand in the way of a program that it executes.
  void keep_open(Loss loss);

  void restart_in_child();

 private:
  using Path = FixedText<PATH_MAX + NAME_MAX>;

  std::string_view pattern() const;
  void expand(Path& path) const;
  long open();
  long write(std::string_view text);

  std::string_view variable_;
  std::string_view program_;
  Path setting_;  // VARIABLE=PATTERN%oPID
  KeptDescriptor kept_;
  size_t pattern_end_ = 0;
  pid_t owner_ = 0;
  int stream_ = -1;  // The program's descriptor, for names such as "stderr".
  bool wanted_;
  std::atomic<bool> written_{false};
  std::atomic<bool> complained_{false};
};

// Returns zero or a negative errno value.
long write_all(int descriptor, std::string_view text);

// The same, through `kept` on the collector's threads, and otherwise by opening and closing.
long write_through(KeptDescriptor& kept, FunctionRef<long()> open, std::string_view text);

// Runs `write`, which returns zero or a negative errno value, and once more with a descriptor table
// of its own if the program's is full.
long with_spare_descriptors(FunctionRef<long()> write);

}  // namespace g1gc::telemetry
