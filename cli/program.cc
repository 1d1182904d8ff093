#include "cli/program.h"

#include <cstdlib>

#include "base/parse.h"

namespace g1gc::cli {

std::string Program::variable(const std::string& name) const {
  const char* value = variables.contains(name) ? variables.at(name).c_str() : getenv(name.c_str());
  return std::string(trimmed(value == nullptr ? "" : value));
}

void Program::set_default(const std::string& name, const std::string& value) {
  if (variable(name).empty()) variables[name] = value;
}

}  // namespace g1gc::cli
