// A recorded run, read back.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "cli/records.h"

namespace g1gc::cli {

// Bytes of eden, survivor, old, humongous and committed memory.
using HeapSizes = std::array<uint64_t, 5>;
inline constexpr std::array kHeapParts{"eden", "survivor", "old", "humongous", "committed"};
inline constexpr std::array kPausePhases{"stop", "roots", "cards", "trace", "sweep"};

struct Recording {
  struct Pause {
    uint64_t id;
    double start_ms, ms;
    std::string kind, cause;
    HeapSizes before, after;
    uint64_t reclaimed_bytes;
    std::array<double, kPausePhases.size()> phases_ms;
  };

  // One that has ended.
  struct Cycle {
    uint64_t id;
    double start_ms, ms;
    bool aborted;
    HeapSizes after;
    uint64_t reclaimed_bytes;
  };

  struct RegionMap {
    uint64_t id;
    double time_ms;
    std::string map;
  };

  struct Note {
    double time_ms;
    std::string text;
  };

  std::string program;
  std::string collector;
  int pid = 0;
  double pause_goal_ms = 0;
  uint64_t region_bytes = 0;
  double duration_ms = 0;
  bool complete = false;  // The program reached its exit.
  std::vector<Pause> pauses;
  std::vector<Cycle> cycles;
  std::vector<RegionMap> region_maps;
  std::vector<Note> notes;
  std::vector<Json> last_state;  // Or none.
};

// Reads up to the last whole event. Throws if the file is damaged before that, or is no recording.
Recording read_recording(const std::string& path);

// In the Trace Event Format of chrome://tracing and Perfetto.
std::string to_chrome_trace(const Recording& recording);

}  // namespace g1gc::cli
