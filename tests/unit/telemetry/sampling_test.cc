#include "telemetry/sampling.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "base/mix.h"

namespace g1gc::telemetry {
namespace {

TEST(Sampling, ChanceFollowsTheExponentialLaw) {
  for (const size_t bytes : {1UL, 100UL, 500'000UL, 1UL << 40}) {
    const double expected = -std::expm1(-static_cast<double>(bytes) / 500'000);
    EXPECT_NEAR(sampling_chance(bytes, 500'000), expected, expected * 1e-4);
  }
  EXPECT_EQ(sampling_chance(7, 1), 1);
}

TEST(Sampling, ExtremeRandomBitsGiveFiniteGaps) {
  EXPECT_EQ(sampling_gap(UINT64_MAX, 4096), 0U);
  EXPECT_NEAR(sampling_gap(0, 4096), 4096 * 53 * std::log(2), 100);
}

// The sizes add up to the interval, which would hide some of them from a fixed stride.
TEST(Sampling, EstimatesAreUnbiasedForEachSizeInARhythm) {
  constexpr size_t kInterval = 4096;
  constexpr size_t kRounds = 400'000;
  constexpr std::array<size_t, 3> kSizes{96, 1000, 3000};
  std::array<double, 3> blocks{};
  uint64_t draws = 0;
  size_t gap = 0;
  for (size_t index = 0; index < kRounds * kSizes.size(); ++index) {
    const size_t bytes = kSizes[index % kSizes.size()];
    if (bytes <= gap) {
      gap -= bytes;
    } else {
      blocks[index % kSizes.size()] += 1 / sampling_chance(bytes, kInterval);
      gap = sampling_gap(mix(++draws), kInterval);
    }
  }
  for (const double estimate : blocks) EXPECT_NEAR(estimate, kRounds, kRounds * 0.03);
}

}  // namespace
}  // namespace g1gc::telemetry
