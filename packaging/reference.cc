// reference PAGE OUTPUT: copies a Markdown or manual page up to its marker line, and ends it with
// the reference of the options. The two paths may be the same.
#include <fstream>
#include <iostream>
#include <string>

#include "base/option_table.h"

namespace g1gc {
namespace {

constexpr std::string_view kMarker = "The rest is generated from base/option_table.cc";

std::string escaped(std::string_view text, char special) {
  std::string result;
  for (const char letter : text) result.append(letter == special ? "\\" : "").push_back(letter);
  return result;
}

std::string describe(const Option& option, bool markdown) {
  FixedText<kKiB> values;
  FixedText<kKiB> usual;
  describe_values(option, values);
  describe_setting(option, Options(), usual);
  FixedText<4 * kKiB> entry;
  if (markdown) {
    const std::string_view quote = usual.size() == 0 ? "" : "`";
    entry << "| `" << option.name << "` | " << quote << usual.view() << quote << " | "
          << values.view() << " | " << option.help << " |\n";
    return escaped(entry.view(), '*');
  }
  entry << ".TP\n.B " << option.name << '\n' << option.help << ".\nTakes " << values.view();
  entry << (usual.size() == 0 ? "" : "; by default ") << usual.view() << ".\n";
  return escaped(entry.view(), '-');
}

bool generate(const std::string& source, const std::string& target) {
  std::ifstream input(source);
  std::string page;
  for (std::string line; page.find(kMarker) == std::string::npos; page += line + '\n') {
    if (!std::getline(input, line)) return false;
  }
  const bool markdown = source.ends_with(".md");
  if (markdown) page += "\n| Variable | Default | Values | Meaning |\n|---|---|---|---|\n";
  for (const Option& option : option_table()) {
    if (!option.help.empty()) page += describe(option, markdown);
  }
  return (std::ofstream(target) << page << std::flush).good();
}

}  // namespace
}  // namespace g1gc

int main(int argc, char** argv) {
  if (argc == 3 && g1gc::generate(argv[1], argv[2])) return 0;
  std::cerr << "usage: reference PAGE OUTPUT, where PAGE has the line: " << g1gc::kMarker << '\n';
  return 1;
}
