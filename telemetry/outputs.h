// The files that the user asked for, from start-up to exit.
#pragma once

#include <climits>
#include <cstdint>
#include <string_view>

#include "base/format.h"
#include "base/function_ref.h"
#include "telemetry/events.h"
#include "telemetry/gc_log.h"
#include "telemetry/output_file.h"
#include "telemetry/records.h"

namespace g1gc::telemetry {

class Outputs {
 public:
  // Null, at the cost of no system call, if the options ask for no file.
  static Outputs* get();

  // Marks the variables in `environment` for child programs, and begins the log and the recording.
  void start(char** environment);
  void restart_in_child();

  // On the collector's thread, which must then be the one to finish().
  void keep_open(Loss loss);

  void write(const Configuration& configuration);
  void write(const Pause& pause);
  void write(const Cycle& cycle);
  void write_note(std::string_view what, std::string_view reason);

  // On the collector's thread: saves the state now and then, for a program that gets killed.
  void save_state_if_due();

  // Whether finish() will write the leaks anywhere.
  bool reports_leaks() const;
  void finish();

 private:
  Outputs();

  void log(FunctionRef<void(Text&)> write_lines);
  void record(std::string_view lines);
  void record_regions(uint64_t collection, int64_t time_ns);
  void save_state(StateKind kind);

  FixedText<NAME_MAX + 1> program_;
  Subject subject_;
  OutputFile log_;
  OutputFile recording_;
  OutputFile statistics_;
  OutputFile profile_;
  GcLog log_format_;
  int64_t next_regions_ns_ = 0;
  int64_t next_state_ns_ = 0;
};

}  // namespace g1gc::telemetry
