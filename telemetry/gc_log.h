// Events as lines of the JVM's unified log. What the JVM has no line for goes under tags that start
// with `g1gc`, which readers of such logs pass over.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/format.h"
#include "base/options.h"
#include "telemetry/events.h"

namespace g1gc::telemetry {

class GcLog {
 public:
  GcLog(CollectorKind collector, int64_t epoch_ns) : collector_(collector), epoch_ns_(epoch_ns) {}

  void write_header(Text& text) const;
  void write(Text& text, const Configuration& configuration, int64_t time_ns) const;
  void write(Text& text, const Pause& pause);
  void write(Text& text, const Cycle& cycle);
  void write_note(Text& text, std::string_view what, std::string_view reason,
                  int64_t time_ns) const;

 private:
  Text& line(Text& text, int64_t time_ns, std::string_view tags) const;
  Text& line(Text& text, int64_t time_ns, std::string_view tags, uint64_t id) const;
  void write_title(Text& text, const Pause& pause) const;
  void write_generations(Text& text, const Pause& pause) const;
  void write_own_facts(Text& text, const Pause& pause) const;
  void write_g1_cycle(Text& text, const Cycle& cycle) const;
  void write_cms_cycle(Text& text, const Cycle& cycle) const;

  CollectorKind collector_;
  int64_t epoch_ns_;
  int64_t sweep_start_ns_ = 0;
};

}  // namespace g1gc::telemetry
