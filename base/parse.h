// Reading words and numbers from text. Nothing here allocates or depends on the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace g1gc {

// Removes the text up to the first `separator`, and that too, and returns the text.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

constexpr std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

constexpr char to_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

// Whether `word`, in any letter case, is among the lower-case words of `list`.
constexpr bool is_listed(std::string_view word, std::string_view list, char separator) {
  while (!list.empty()) {
    const std::string_view listed = take_until(list, separator);
    const auto same = [](char typed, char lower) { return to_lower(typed) == lower; };
    if (std::equal(word.begin(), word.end(), listed.begin(), listed.end(), same)) return true;
  }
  return false;
}

// Nothing unless all of `text` is a number that fits.
inline std::optional<uint64_t> parse_unsigned(std::string_view text, int base = 10) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

}  // namespace g1gc
