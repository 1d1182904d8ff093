// Any variable is either accepted, within its option's range, or refused in one whole line.
#include <string>

#include "base/check.h"
#include "base/option_table.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace g1gc;
  const std::string entry(data, size);
  Options settings;
  FixedText<kOptionErrorBytes> error;
  if (!apply_variable(entry, settings, error)) {
    G1GC_CHECK(!error.truncated() && error.view().find('\n') == std::string_view::npos);
    return 0;
  }
  for (const Option& option : option_table()) {
    if (option.most == 0) continue;
    const double value = option.number.get(settings);
    G1GC_CHECK(value == 0 || (value >= option.least && value <= option.most));
  }
  // The same text, as patterns and as the name that they are tried on.
  const std::string exclusion = "G1GC_EXCLUDE=" + entry;
  const std::array<const char*, 2> environment{exclusion.c_str(), nullptr};
  const std::string_view name = entry;
  read_options(environment.data(), {&name, 1});
  return 0;
}
