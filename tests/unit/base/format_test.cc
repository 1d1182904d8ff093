#include "base/format.h"

#include <gtest/gtest.h>

#include <limits>
#include <string>

namespace g1gc {
namespace {

template <class Value>
std::string formatted(Value value) {
  FixedText<64> text;
  text << value;
  return text.c_str();
}

TEST(Format, PrintsIntegersOfEveryWidth) {
  EXPECT_EQ(formatted(0), "0");
  EXPECT_EQ(formatted(uint8_t{200}), "200");
  EXPECT_EQ(formatted(std::numeric_limits<int64_t>::min()), "-9223372036854775808");
  EXPECT_EQ(formatted(std::numeric_limits<uint64_t>::max()), "18446744073709551615");
}

TEST(Format, FillsToAWidth) {
  EXPECT_EQ(formatted(Hex{0xbeef, 6}), "00beef");
  EXPECT_EQ(formatted(Padded{42, 4, ' '}), "  42");
  EXPECT_EQ(formatted(Padded{12345, 2}), "12345");
}

TEST(Format, RoundsDecimals) {
  EXPECT_EQ(formatted(Decimal{1.0496, 3}), "1.050");
  EXPECT_EQ(formatted(Decimal{9.9996, 3}), "10.000");
  EXPECT_EQ(formatted(Decimal{-2.6, 0}), "-3");
  EXPECT_EQ(formatted(Decimal{-0.001, 1}), "0.0");
  EXPECT_EQ(formatted(Decimal{std::numeric_limits<double>::quiet_NaN(), 1}), "0.0");
}

TEST(Format, KeepsOutsideTextOnOneLine) {
  EXPECT_EQ(formatted(Printable{"a\nb\x1b[2Jé"}), "a\\x0ab\\x1b[2Jé");
}

TEST(Format, DropsWhatDoesNotFit) {
  FixedText<6> text;
  text << "abcde";
  EXPECT_FALSE(text.truncated());
  text << 7;
  EXPECT_TRUE(text.truncated());
  EXPECT_STREQ(text.c_str(), "abcde");
  text.clear();
  EXPECT_EQ(text.room(), 5);
}

}  // namespace
}  // namespace g1gc
