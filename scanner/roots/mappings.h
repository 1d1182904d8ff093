// The process's mappings, as they are in this pause.
#pragma once

#include <cstdint>
#include <optional>

#include "base/function_ref.h"
#include "base/range.h"

namespace g1gc::scanner::mappings {

// What a program can map without asking for more than 47 bits.
inline constexpr Range kUserSpace{0, 0x7fff'ffff'f000};

enum class Backing : uint8_t {
  kMemory,  // Shared memory included: reading an absent page makes it take up room.
  kFile,
  kDevice,  // Reading may have effects.
  kIoUring,
};

struct Mapping {
  Range range;
  int protection = 0;
  bool shared = false;
  Backing backing = Backing::kMemory;
  uint64_t inode = 0;
  // False only after load_usage(), when the kernel counts no private page, present or swapped.
  bool may_have_private_pages = true;

  bool operator==(const Mapping&) const = default;
};

// Drops what was learnt in the last pause.
void forget();

// Takes the mappings from the text of a maps or smaps file.
[[nodiscard]] bool load_table(int descriptor);

// Reads the kernel's page counts, at a cost that follows the size of the process.
[[nodiscard]] bool load_usage();

enum class Only : uint8_t { kAny, kShared, kFiles };

// Visits, whole and in order, those that overlap `range`. A filter may leave out our own.
[[nodiscard]] bool for_each(Range range, Only only, FunctionRef<void(const Mapping&)> visit);

std::optional<Mapping> containing(uintptr_t address);

// Opens the kernel's list now, while that is allowed.
void open();

}  // namespace g1gc::scanner::mappings
