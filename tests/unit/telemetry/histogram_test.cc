#include "telemetry/histogram.h"

#include <gtest/gtest.h>

namespace g1gc::telemetry {
namespace {

TEST(Histogram, IsZeroWhenEmpty) { EXPECT_EQ(Histogram().percentile(99), 0U); }

TEST(Histogram, PercentilesAreWithinTwoPercentAtEveryScale) {
  for (const uint64_t unit : {1UL, 1000UL, 1'000'000'000UL}) {
    Histogram histogram;
    for (uint64_t step = 1; step <= 1000; ++step) histogram.add(step * unit);
    for (const unsigned percent : {1, 50, 99}) {
      const double exact = 10.0 * percent * unit;
      EXPECT_NEAR(histogram.percentile(percent), exact, exact * 0.02);
    }
    EXPECT_EQ(histogram.max(), 1000 * unit);
    EXPECT_EQ(histogram.total(), 500'500 * unit);
  }
}

TEST(Histogram, HoldsTheLargestValue) {
  Histogram histogram;
  histogram.add(UINT64_MAX);
  histogram.add(3);
  EXPECT_EQ(histogram.percentile(50), 3U);
  EXPECT_EQ(histogram.percentile(99), UINT64_MAX);
}

}  // namespace
}  // namespace g1gc::telemetry
