// What the layers above ask about the heap and its blocks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"
#include "base/range.h"

namespace g1gc::heap {

// The mapped part of the heap.
Range extent();

// The allocated block that contains `address`, or an empty range.
Range find_block(uintptr_t address);

// Whether the last trace that covered this block found it unreachable and left it in place, as
// happens in the grace and in audit mode.
bool is_flagged(uintptr_t block);

enum class Death : uint8_t {
  kFreed,
  kFreedWhileFlagged,  // The program hid its pointer.
  kReclaimed,
};

// Asks for the death listener to be told when this allocated block dies.
void annotate(uintptr_t block);
bool is_annotated(uintptr_t block);

// Runs on the freeing or sweeping thread, with no lock held, before the block can be reused.
using DeathListener = void (*)(Range block, Death death);
void set_death_listener(DeathListener listener);

inline constexpr size_t kRegionBytes = 2 * kMiB;

enum class RegionRole : uint8_t { kFree, kEden, kSurvivor, kOld, kHumongous };

struct RegionSummary {
  RegionRole role = RegionRole::kFree;
  uint8_t age = 0;          // Collections survived, at most 15.
  uint32_t used_bytes = 0;  // Held by blocks, dead ones that no sweep has met included.
};

size_t region_count();

// Exact in a pause, and a harmless estimate outside.
RegionSummary summarize_region(size_t index);

struct Usage {
  size_t used_bytes = 0;
  size_t committed_bytes = 0;
  size_t peak_committed_bytes = 0;
  size_t metadata_bytes = 0;
  size_t allocated_bytes = 0;  // Ever requested.
  size_t invalid_frees = 0;
  size_t hidden_pointer_frees = 0;
};

Usage usage();

}  // namespace g1gc::heap
