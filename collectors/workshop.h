// What every kind of collection works with. Only the coordinator uses it, or lends it to the gang.
#pragma once

#include <cstddef>

#include "collectors/grace.h"
#include "heap/barrier.h"
#include "scanner/gang.h"
#include "telemetry/events.h"

namespace g1gc::collectors {

struct Workshop {
  scanner::Gang gang;
  Grace grace;
  heap::Barrier* barrier = nullptr;
  size_t survivor_bytes = 0;  // As the last pause left them.

  telemetry::Occupancy occupancy() const;
};

// How many units of the heap a worker takes at a time.
inline constexpr size_t kShareUnits = 4 * heap::kRegionUnits;

}  // namespace g1gc::collectors
