// One stop of the world: its roots, its timing and its event.
#pragma once

#include <cstdint>
#include <span>

#include "collectors/workshop.h"
#include "scanner/roots.h"
#include "telemetry/events.h"

namespace g1gc::collectors {

class Pause {
 public:
  Pause(Workshop& workshop, uint64_t id, telemetry::PauseKind kind, telemetry::Cause cause);
  ~Pause() { end(); }
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  // Stops the world and lists the roots. If that fails, the skip is counted and the world runs.
  [[nodiscard]] bool begin(scanner::RootScope scope, bool tracks_roots);

  // Only stops the world, for a pause that traces nothing.
  [[nodiscard]] bool stop();

  // Counts a skip instead of publishing the event.
  void give_up(std::string_view reason);

  // Resumes the world, if that is still to do.
  void end();

  // After end(), once the policy has added its part to the event.
  void publish();

  // The time since the last call, or since the pause began.
  int64_t lap_ns();

  std::span<const scanner::Root> roots() const { return roots_.roots; }
  std::span<const Range> written_roots() const { return roots_.written; }

  // The pins and their kin: roots in the heap, and words that hold blocks.
  std::span<const Range> held_ranges() const { return held_; }

  telemetry::Pause event;
  bool only_flags = false;  // Whatever the grace says. Set before begin().

 private:
  Workshop& workshop_;
  scanner::RootSet roots_;
  std::span<const Range> held_;
  int64_t lap_start_ns_ = 0;
  bool is_stopped_ = false;
};

}  // namespace g1gc::collectors
