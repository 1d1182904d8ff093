// A program to run, and the G1GC_ variables to run it with.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace g1gc::cli {

struct Program {
  std::vector<std::string> command;
  // They override the environment's.
  std::map<std::string, std::string> variables;

  // As given here or else in the environment, without surrounding blanks.
  std::string variable(const std::string& name) const;

  // Unless the user has set it.
  void set_default(const std::string& name, const std::string& value);
};

}  // namespace g1gc::cli
