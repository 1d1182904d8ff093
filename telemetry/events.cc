#include "telemetry/events.h"

#include <atomic>

#include "base/check.h"
#include "base/format.h"
#include "telemetry/outputs.h"
#include "telemetry/statistics.h"

namespace g1gc::telemetry {
namespace {

constinit std::atomic<bool> exiting{false};

template <class Event>
void count_and_write(const Event& event) {
  count(event);
  if (Outputs* outputs = Outputs::get()) outputs->write(event);
}

}  // namespace

void publish(const Configuration& configuration) { count_and_write(configuration); }
void publish(const Cycle& cycle) { count_and_write(cycle); }

void publish(const Pause& pause) { exiting ? count_heap(pause) : count_and_write(pause); }

void publish_exit() { exiting = true; }

void publish_skipped(std::string_view reason) {
  count_skipped();
  if (Outputs* outputs = Outputs::get()) outputs->write_note("skipped a collection", reason);
}

void publish_stopped_reclaiming(std::string_view reason) {
  constexpr std::string_view kWhat = "stopped reclaiming";
  count_stopped_reclaiming();
  FixedText<kKiB> message;
  print_diagnostic((message << kWhat << ": " << Printable{reason}).view());
  if (Outputs* outputs = Outputs::get()) outputs->write_note(kWhat, reason);
}

}  // namespace g1gc::telemetry
