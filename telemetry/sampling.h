// The arithmetic of sampling. Each allocated byte is chosen with the same small chance, so no
// rhythm of the program can hide an allocation, and a sample stands for the inverse of its chance.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace g1gc::telemetry {

// The chance that a block of `bytes` is sampled.
constexpr double sampling_chance(size_t bytes, size_t interval_bytes) {
  if (interval_bytes == 1 || bytes == 0) return 1;
  double missed = 1;
  double factor = 1 - 1.0 / static_cast<double>(interval_bytes);
  for (; bytes != 0; bytes /= 2, factor *= factor) {
    if (bytes % 2 != 0) missed *= factor;
  }
  return 1 - missed;
}

// The bytes before the next chosen one, for 64 random bits. A binary search for the gap whose
// chance matches them does without libm's logarithm.
constexpr size_t sampling_gap(uint64_t random, size_t interval_bytes) {
  const double chance = static_cast<double>((random >> 11) + 1) * 0x1p-53;
  std::array<double, 48> missed{1 - 1.0 / static_cast<double>(interval_bytes)};  // 2^i bytes.
  size_t bit = 0;
  for (; bit + 1 < missed.size() && missed[bit] >= chance; ++bit) {
    missed[bit + 1] = missed[bit] * missed[bit];
  }
  size_t gap = 0;
  for (double reached = 1; bit-- > 0;) {
    if (reached * missed[bit] < chance) continue;
    reached *= missed[bit];
    gap += size_t{1} << bit;
  }
  return gap;
}

}  // namespace g1gc::telemetry
