// One thing that g1gc doctor found out.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace g1gc::cli {

enum class Health : uint8_t {
  kOk,
  kWarning,  // Leaks are collected, but not as well as they could be.
  kProblem,  // Leaks will not be collected.
};

struct Observation {
  Health health;
  std::string topic;
  std::string fact;
  std::string advice = {};
};

using Checkup = std::vector<Observation>;

// Tries the collector out in a child process, and looks at the G1GC_ variables.
void examine_machine(Checkup& checkup);

// What that child does. Returns its exit status.
int leak_and_collect();

// Reads the program, found as a shell would find it, without running it. Throws if there is none.
void examine_program(const std::string& name, Checkup& checkup);

}  // namespace g1gc::cli
