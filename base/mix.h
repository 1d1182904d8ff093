#pragma once

#include <cstdint>

namespace g1gc {

// Scatters the bits of `value` (the finaliser of SplitMix64).
constexpr uint64_t mix(uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58'476d'1ce4'e5b9;
  value = (value ^ value >> 27) * 0x94d0'49bb'1331'11eb;
  return value ^ value >> 31;
}

}  // namespace g1gc
