// Runs a program under the collector as if g1gc were not in between: it has the same terminal,
// descriptors and process group, gets the signals that are sent to g1gc, and dies with it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "cli/program.h"
#include "cli/records.h"

namespace g1gc::cli {

enum class Streams {
  kInherited,
  kOutputToStderr,  // Leaves stdout to our own results.
  kSilent,          // All three are /dev/null.
};

struct Launch {
  bool preload = true;
  Streams streams = Streams::kInherited;
  // Gives children that outlive the program a few seconds to end too.
  bool wait_for_children = false;
};

struct Outcome {
  pid_t pid = 0;
  int wait_status = 0;
  bool interrupted = false;  // g1gc was asked to end, whatever the program made of that.
  double seconds = 0;
  size_t peak_resident_bytes = 0;
  // The last state record of each process, the program's own first.
  std::vector<Json> states;

  // Null if the library did not load in the program, or it was killed early.
  const Json* own_state() const;

  // As a shell reports it: 128 + N after signal N.
  int exit_status() const;

  // "exited with status 3", "was killed by SIGSEGV".
  std::string describe_end() const;

  // What a reader of its figures should know, such as that they stop short of the end.
  std::vector<std::string> caveats() const;
};

// libg1gc.so, from the same build or installation as this program.
std::filesystem::path library_path();

// Throws if an option is bad or the program cannot be started.
Outcome launch(const Program& program, const Launch& how = {});

// Records every block unless the user chose to sample, and throws if the program left no state.
Outcome launch_with_stacks(Program program, bool keep_stdout_free);

// Why a program left no state.
std::string explain_missing_state(const Program& program, const Outcome& outcome);

// Ends g1gc as the program ended, by the same signal if any.
[[noreturn]] void exit_like(const Outcome& outcome);

}  // namespace g1gc::cli
