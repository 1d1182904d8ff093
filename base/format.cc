#include "base/format.h"

#include <algorithm>
#include <charconv>

namespace g1gc {

Text& Text::operator<<(std::string_view text) {
  const size_t count = std::min(text.size(), room());
  truncated_ |= count < text.size();
  std::copy_n(text.begin(), count, buffer_.data() + size_);
  size_ += count;
  buffer_[size_] = '\0';
  return *this;
}

Text& Text::operator<<(Decimal number) {
  constexpr double kLargest = 1e19;  // Fits 64 bits.
  uint64_t scale = 1;
  for (size_t place = 0; place < number.places; ++place) scale *= 10;
  const double magnitude = __builtin_isnan(number.value) ? 0 : __builtin_fabs(number.value);
  const auto scaled =
      static_cast<uint64_t>(std::min(magnitude * static_cast<double>(scale) + 0.5, kLargest));
  if (number.value < 0 && scaled != 0) *this << '-';
  *this << scaled / scale;
  if (number.places != 0) *this << '.' << Padded{scaled % scale, number.places};
  return *this;
}

Text& Text::operator<<(Printable outside) {
  for (const char letter : outside.text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || byte == '\x7f') {
      *this << "\\x" << Hex{byte, 2};
    } else {
      *this << letter;
    }
  }
  return *this;
}

Text& Text::append_digits(uint64_t value, int base, size_t width, char fill) {
  std::array<char, 20> buffer{};
  const std::string_view digits(buffer.begin(),
                                std::to_chars(buffer.begin(), buffer.end(), value, base).ptr);
  for (size_t count = digits.size(); count < width; ++count) *this << fill;
  return *this << digits;
}

}  // namespace g1gc
