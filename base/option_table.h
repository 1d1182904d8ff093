// Every option, declared once. Parsing, error lines, the flags of `g1gc run` and the reference page
// all come from this table.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/format.h"
#include "base/options.h"

namespace g1gc {

inline constexpr std::string_view kOptionPrefix = "G1GC_";

enum class OptionKind : uint8_t {
  kChoice,
  kSwitch,
  kCount,
  kPercent,
  kSize,
  kMilliseconds,
  kSeconds,
  kPath,
  kNames,
};

// Reads and writes a numeric member of Options, whatever its type.
struct NumberField {
  double (*get)(const Options&) = nullptr;
  void (*set)(Options&, double) = nullptr;
};

struct Option {
  std::string_view name;
  OptionKind kind = OptionKind::kPath;
  NumberField number = {};
  std::string_view Options::*text = nullptr;
  // For a choice: "first second/alias", in the order of the enumeration.
  std::string_view words = {};
  double least = 0;
  double most = 0;
  // What a number's default of zero is called. That word, "auto" and 0 are then accepted too.
  std::string_view zero_means = {};
  // Empty for a variable that only the g1gc program sets.
  std::string_view help = {};
};

std::span<const Option> option_table();

// Null if no option has this name.
const Option* find_option(std::string_view name);

// False, with nothing changed, if the value is bad. A blank value changes nothing either.
[[nodiscard]] bool parse_option(const Option& option, std::string_view value, Options& into);

// Such as "on or off" and "a size such as 512m, at least 64k".
void describe_values(const Option& option, Text& out);

// The setting as a user would type it.
void describe_setting(const Option& option, const Options& settings, Text& out);

// Applies one NAME=VALUE entry of an environment, passing over those that are not ours. If the name
// is unknown or the value bad, returns false and says in `error` what would be accepted.
[[nodiscard]] bool apply_variable(std::string_view entry, Options& into, Text& error);

inline constexpr size_t kOptionErrorBytes = 640;

}  // namespace g1gc
