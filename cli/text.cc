#include "cli/text.h"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "base/format.h"

namespace g1gc::cli {

std::string format_bytes(uint64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  auto value = static_cast<double>(bytes);
  size_t unit = 0;
  for (; value >= 1024 && unit + 1 < kUnits.size(); ++unit) value /= 1024;
  return fmt::format("{:.{}f} {}", value, unit == 0 ? 0 : 1, kUnits[unit]);
}

std::string format_count(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::vector<char> buffer(4 * text.size() + 1);
  return std::string((Text(buffer) << Printable{text}).view());
}

}  // namespace g1gc::cli
