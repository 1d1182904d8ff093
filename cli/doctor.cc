// g1gc doctor: what works on this machine and for a given binary.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/checkup.h"
#include "cli/commands.h"
#include "cli/error.h"
#include "cli/records.h"
#include "cli/text.h"

namespace g1gc::cli {
namespace {

const char* name_of(Health health) {
  return std::array{"ok", "warning", "problem"}.at(static_cast<size_t>(health));
}

void print_text(const Checkup& checkup, bool works) {
  for (const Observation& observation : checkup) {
    fmt::print("{:<8} {:<12} {}\n", name_of(observation.health), observation.topic,
               printable(observation.fact));
    if (!observation.advice.empty()) fmt::print("{:22}{}\n", "", printable(observation.advice));
  }
  fmt::print("\n{}\n", works ? "The collector will work. To see whether a program hides pointers "
                               "from it, use g1gc check."
                             : "The collector will not work as things are.");
}

void print_json(const Checkup& checkup, bool works) {
  Json list = Json::array();
  for (const Observation& observation : checkup) {
    list.push_back({{"verdict", name_of(observation.health)},
                    {"topic", observation.topic},
                    {"fact", observation.fact},
                    {"advice", observation.advice}});
  }
  fmt::print("{}\n", to_text({{"works", works}, {"findings", list}}));
}

}  // namespace

int doctor(DoctorRequest request) {
  if (request.as_probe) return leak_and_collect();
  Checkup checkup;
  if (!request.program.command.empty()) examine_program(request.program.command[0], checkup);
  examine_machine(checkup);
  const bool works = std::none_of(
      checkup.begin(), checkup.end(),
      [](const Observation& observation) { return observation.health == Health::kProblem; });
  (request.json ? print_json : print_text)(checkup, works);
  return works ? 0 : kFailure;
}

}  // namespace g1gc::cli
