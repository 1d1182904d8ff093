// Turns the text of an option into its value, and back.
#include <array>
#include <climits>
#include <optional>

#include "base/option_table.h"
#include "base/parse.h"

namespace g1gc {
namespace {

using enum OptionKind;

struct Unit {
  std::string_view spellings;
  double factor;
};

// The first of each list is assumed where none is typed.
constexpr std::array kSizeUnits{Unit{"b/byte/bytes", 1}, Unit{"k/kb/ki/kib", kKiB},
                                Unit{"m/mb/mi/mib", kMiB}, Unit{"g/gb/gi/gib", kGiB},
                                Unit{"t/tb/ti/tib", 1024.0 * kGiB}};
constexpr std::array kMillisecondUnits{Unit{"ms", 1}, Unit{"us/µs", 1e-3}, Unit{"s/sec", 1e3}};
constexpr std::array kSecondUnits{Unit{"s/sec", 1}, Unit{"ms", 1e-3}, Unit{"m/min", 60},
                                  Unit{"h", 3600}};
constexpr std::array kPercentUnits{Unit{"%", 1}};

std::span<const Unit> units_of(OptionKind kind) {
  if (kind == kSize) return kSizeUnits;
  if (kind == kMilliseconds) return kMillisecondUnits;
  if (kind == kSeconds) return kSecondUnits;
  if (kind == kPercent) return kPercentUnits;
  return {};
}

// Removes digits with at most one point from the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  std::string_view fraction = text.substr(0, text.find_first_not_of("0123456789."));
  text.remove_prefix(fraction.size());
  const std::string_view whole = take_until(fraction, '.');
  if ((whole.empty() && fraction.empty()) || fraction.find('.') != std::string_view::npos) {
    return std::nullopt;
  }
  double digits = 0;
  double scale = 1;
  for (const char digit : whole) digits = digits * 10 + (digit - '0');
  for (const char digit : fraction.substr(0, 15)) {
    digits = digits * 10 + (digit - '0');
    scale *= 10;
  }
  return digits / scale;
}

std::optional<double> parse_quantity(std::string_view text, std::span<const Unit> units) {
  const std::optional<double> number = take_number(text);
  if (!number || text.empty()) return number;
  for (const Unit& unit : units) {
    if (is_listed(trimmed(text), unit.spellings, '/')) return *number * unit.factor;
  }
  return std::nullopt;
}

std::optional<double> parse_number(const Option& option, std::string_view text) {
  const bool takes_zero = !option.zero_means.empty();
  if (takes_zero && (is_listed(text, option.zero_means, '/') || is_listed(text, "auto", '/'))) {
    return 0;
  }
  const std::optional<double> value = parse_quantity(text, units_of(option.kind));
  if (!value || (takes_zero && *value == 0)) return value;
  if (*value < option.least || *value > option.most) return std::nullopt;
  const bool is_whole = *value == static_cast<double>(static_cast<uint64_t>(*value));
  return is_whole || (option.kind != kCount && option.kind != kPercent) ? value : std::nullopt;
}

std::optional<double> parse_choice(std::string_view words, std::string_view text) {
  for (int index = 0; !words.empty(); ++index) {
    if (is_listed(text, take_until(words, ' '), '/')) return index;
  }
  return std::nullopt;
}

std::string_view take_word(std::string_view& words) {
  std::string_view spellings = take_until(words, ' ');
  return take_until(spellings, '/');
}

void describe_number(OptionKind kind, double value, Text& out) {
  std::string_view suffix;
  for (size_t index = kSizeUnits.size() - 1; kind == kSize && index > 0; --index) {
    const Unit& unit = kSizeUnits[index];
    if (value == 0 || static_cast<uint64_t>(value) % static_cast<uint64_t>(unit.factor) != 0) {
      continue;
    }
    value /= unit.factor;
    suffix = unit.spellings.substr(0, 1);
    break;
  }
  FixedText<32> digits;
  digits << Decimal{value, 3};
  std::string_view shortest = digits.view().substr(0, digits.view().find_last_not_of('0') + 1);
  if (shortest.ends_with('.')) shortest.remove_suffix(1);
  out << shortest << suffix;
}

void describe_range(const Option& option, Text& out) {
  if (option.kind == kSize) {
    out << "a size such as 512m";
    if (option.least > 1) describe_number(kSize, option.least, out << ", at least ");
  } else {
    if (option.kind == kMilliseconds) out << "milliseconds";
    if (option.kind == kSeconds) out << "seconds";
    if (option.kind == kPercent) out << "a whole percentage";
    if (option.kind == kCount) out << "a whole number";
    describe_number(option.kind, option.least, out << " from ");
    describe_number(option.kind, option.most, out << " to ");
  }
  if (!option.zero_means.empty()) out << ", or " << option.zero_means;
}

}  // namespace

bool parse_option(const Option& option, std::string_view value, Options& into) {
  value = trimmed(value);
  if (value.empty()) return true;
  if (option.text != nullptr) {
    if (option.kind == kPath && value.size() >= PATH_MAX) return false;
    into.*option.text = value;
    return true;
  }
  const std::optional<double> number =
      option.words.empty() ? parse_number(option, value) : parse_choice(option.words, value);
  if (number) option.number.set(into, *number);
  return number.has_value();
}

void describe_values(const Option& option, Text& out) {
  if (option.kind == kPath) {
    out << "a path";
  } else if (option.kind == kNames) {
    out << "names or paths, with commas between and * for any text";
  } else if (option.words.empty()) {
    describe_range(option, out);
  } else {
    std::string_view words = option.words;
    out << take_word(words);
    while (!words.empty()) {
      const std::string_view word = take_word(words);
      out << (words.empty() ? " or " : ", ") << word;
    }
  }
}

void describe_setting(const Option& option, const Options& settings, Text& out) {
  if (option.text != nullptr) {
    out << Printable{settings.*option.text};
    return;
  }
  const double value = option.number.get(settings);
  if (!option.words.empty()) {
    std::string_view words = option.words;
    for (int index = 0; index < value; ++index) take_word(words);
    out << take_word(words);
  } else if (value == 0 && !option.zero_means.empty()) {
    out << option.zero_means;
  } else {
    describe_number(option.kind, value, out);
  }
}

bool apply_variable(std::string_view entry, Options& into, Text& error) {
  constexpr size_t kShownLetters = 48;
  if (!entry.starts_with(kOptionPrefix)) return true;
  const std::string_view name = take_until(entry, '=');
  const Option* option = find_option(name);
  if (option == nullptr) {
    if (trimmed(entry).empty()) return true;
    error << "unknown option " << Printable{name.substr(0, kShownLetters)} << "; expected one of";
    for (const Option& known : option_table()) {
      if (!known.help.empty()) error << ' ' << known.name;
    }
    return false;
  }
  if (parse_option(*option, entry, into)) return true;
  error << "bad value \"" << Printable{entry.substr(0, kShownLetters)}
        << (entry.size() > kShownLetters ? "..." : "") << "\" for " << name << "; expected ";
  describe_values(*option, error);
  return false;
}

}  // namespace g1gc
