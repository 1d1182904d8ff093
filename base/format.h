// Formatting into a fixed buffer. Nothing here allocates, locks or calls into libc's stdio.
//
//   FixedText<64> line;
//   line << "pause " << Decimal{1.5, 3} << "ms at 0x" << Hex{address};
//   print_diagnostic(line.view());
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace g1gc {

// Lower-case digits with no prefix, filled with zeros up to `width`.
struct Hex {
  uint64_t value;
  size_t width = 0;
};

// A whole number, filled on the left up to `width`.
struct Padded {
  uint64_t value;
  size_t width;
  char fill = '0';
};

// Rounded to `places` digits after the point, at most 9. What is not a number prints as zero.
struct Decimal {
  double value;
  size_t places;
};

// Text from outside that must stay on one line: control characters become \xNN.
struct Printable {
  std::string_view text;
};

// Appends to a buffer that it does not own. What does not fit is dropped, and a NUL always follows.
class Text {
 public:
  explicit Text(std::span<char> buffer) : buffer_(buffer) { clear(); }
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  Text& operator<<(std::string_view text);
  Text& operator<<(char letter) { return *this << std::string_view(&letter, 1); }
  Text& operator<<(Hex number) { return append_digits(number.value, 16, number.width, '0'); }
  Text& operator<<(Padded number) {
    return append_digits(number.value, 10, number.width, number.fill);
  }
  Text& operator<<(Decimal number);
  Text& operator<<(Printable outside);

  template <std::integral Integer>
  Text& operator<<(Integer number) {
    auto magnitude = static_cast<uint64_t>(number);
    if constexpr (std::signed_integral<Integer>) {
      if (number < 0) {
        *this << '-';
        magnitude = -magnitude;
      }
    }
    return *this << Padded{magnitude, 0};
  }

  void clear() {
    size_ = 0;
    truncated_ = false;
    buffer_[0] = '\0';
  }

  std::string_view view() const { return {buffer_.data(), size_}; }
  const char* c_str() const { return buffer_.data(); }
  size_t size() const { return size_; }
  size_t room() const { return buffer_.size() - 1 - size_; }
  bool truncated() const { return truncated_; }

 private:
  Text& append_digits(uint64_t value, int base, size_t width, char fill);

  std::span<char> buffer_;
  size_t size_ = 0;
  bool truncated_ = false;
};

template <size_t kBytes>
struct TextStorage {
  std::array<char, kBytes> bytes;
};

// Text with its own buffer, which holds kBytes - 1 characters.
template <size_t kBytes>
class FixedText : private TextStorage<kBytes>, public Text {
 public:
  FixedText() : Text(this->bytes) {}
};

}  // namespace g1gc
