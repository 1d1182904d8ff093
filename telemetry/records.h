// Events and totals as JSON, one object a line. docs/measuring.md describes each.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/format.h"
#include "telemetry/document.h"
#include "telemetry/events.h"

namespace g1gc::telemetry {

// The process that records are about. Their times count from its epoch.
struct Subject {
  std::string_view program;
  int64_t epoch_ns = 0;
};

void write_start_record(Text& text, const Subject& subject);
void write_record(Text& text, const Subject& subject, const Pause& pause);
void write_record(Text& text, const Subject& subject, const Cycle& cycle);
void write_note_record(Text& text, const Subject& subject, std::string_view what,
                       std::string_view reason);
void write_regions_record(Document& document, const Subject& subject, uint64_t collection);

enum class StateKind : uint8_t {
  kStatistics,  // Leaves out the leaks.
  kInterim,
  kFinal,
};

void write_state_record(Document& document, const Subject& subject, StateKind kind);

// The contents of G1GC_STATS.
void write_statistics(Document& document);

}  // namespace g1gc::telemetry
