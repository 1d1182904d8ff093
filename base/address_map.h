// Where the library's memory lies. The kernel places nothing here of its own accord, so the ranges
// need no reservation, which would count against RLIMIT_AS and be populated by mlockall.
#pragma once

#include <cstdint>

#include "base/range.h"

namespace g1gc::address_map {

// Byte 5 of every heap address. It is rare in text and in numbers, so comparing bytes finds
// pointers at any offset.
inline constexpr uint8_t kHeapSignature = 0x1d;

// The heap starts at a random place near the beginning and grows upward.
inline constexpr Range kHeap{0x1d11'0000'0000, 0x1e00'0000'0000};
static_assert(kHeap.begin >> 40 == kHeapSignature && (kHeap.end - 1) >> 40 == kHeapSignature);

// Tables that grow with the heap. They are staggered, since AMD's first-level caches cannot hold
// two lines whose addresses agree in the low 28 bits.
inline constexpr uintptr_t kUnits = 0x1e00'0000'0000;
inline constexpr uintptr_t kSpans = 0x1e01'0020'0000;
inline constexpr uintptr_t kRegions = 0x1e02'0040'0000;
inline constexpr uintptr_t kCards = 0x1e03'0080'0000;
inline constexpr uintptr_t kUnitFlags = 0x1e04'0100'0000;
inline constexpr uintptr_t kStates = 0x1e40'0200'0000;
inline constexpr uintptr_t kCycleStates = 0x1e80'0600'0000;

// Everything else of ours: see own_memory.h.
inline constexpr Range kGeneral{0x2000'0000'0000, 0x2800'0000'0000};

// Never a root, and never the program's to map.
inline constexpr Range kOurs{kHeap.begin, kGeneral.end};

}  // namespace g1gc::address_map
