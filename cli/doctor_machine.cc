// What works on this machine. The library is tried, not second-guessed: a child leaks under it, and
// its statistics say what came of that.
#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>

#include "base/machine.h"
#include "base/option_table.h"
#include "base/parse.h"
#include "cli/checkup.h"
#include "cli/error.h"
#include "cli/launcher.h"
#include "cli/text.h"

namespace g1gc::cli {
namespace {

using enum Health;

constexpr size_t kLeakedBytes = 16 * kMiB;

// Returns variables that unset every option, so that the probe meets the defaults.
std::map<std::string, std::string> examine_options(Checkup& checkup) {
  std::map<std::string, std::string> unset;
  Options settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view rest = *entry;
    if (!rest.starts_with(kOptionPrefix)) continue;
    unset[std::string(take_until(rest, '='))] = "";
    FixedText<kOptionErrorBytes> error;
    if (!apply_variable(*entry, settings, error)) {
      checkup.push_back({kProblem, "options", error.c_str(), "Correct or unset the variable."});
    }
  }
  if (settings.mode != Mode::kCollect) {
    checkup.push_back({kWarning, "options", "G1GC_MODE is set so that nothing is reclaimed",
                       "Unset it to collect leaks."});
  }
  return unset;
}

Observation explain_missing_barrier() {
  utsname system{};
  uname(&system);
  const std::string fact = "none, so there are no young collections: ";
  if (strverscmp(system.release, "6.7") < 0) {
    return {kWarning, "barrier", fact + "Linux " + system.release + " is too old",
            "The userfaultfd barrier needs Linux 6.7."};
  }
  if (prctl(PR_GET_SECCOMP) > 0) {
    return {kWarning, "barrier", fact + "a seccomp filter is in force, as in Docker and Podman",
            "Allow userfaultfd in its profile."};
  }
  return {
      kWarning, "barrier", fact + "the kernel refuses userfaultfd",
      "It needs CONFIG_USERFAULTFD, CONFIG_PTE_MARKER_UFFD_WP and the security module's leave."};
}

void examine_collector(Checkup& checkup) {
  const Program probe{{std::filesystem::read_symlink("/proc/self/exe"), "doctor", "--as-probe"},
                      examine_options(checkup)};
  const Outcome outcome = launch(probe, {.streams = Streams::kSilent});
  const Json* state = outcome.own_state();
  if (state == nullptr || outcome.wait_status != 0) {
    checkup.push_back(
        {kProblem, "collection",
         fmt::format("a test program {} under {}{}", outcome.describe_end(),
                     library_path().string(), state == nullptr ? " and left no figures" : ""),
         "For its messages, run: g1gc run -- g1gc doctor --as-probe"});
    return;
  }
  const Json& statistics = state->at("statistics");
  if (statistics.at("bytes").at("reclaimed") < kLeakedBytes / 2) {
    checkup.push_back({kProblem, "collection", "a test leak was not reclaimed",
                       "For the reason, run: g1gc run --log stderr -- g1gc doctor --as-probe"});
    return;
  }
  checkup.push_back({kOk, "collection", library_path().string() + " reclaimed a test leak"});
  checkup.push_back(statistics.at("barrier") == "uffd"
                        ? Observation{kOk, "barrier", "userfaultfd, so young collections are on"}
                        : explain_missing_barrier());
}

Observation examine_huge_pages() {
  constexpr const char* kSetting = "/sys/kernel/mm/transparent_hugepage/enabled";
  std::string choices;
  std::getline(std::ifstream(kSetting), choices);
  if (choices.empty()) {
    return {kWarning, "huge pages", fmt::format("unknown, since {} cannot be read", kSetting),
            "Mount /sys, or use a kernel with transparent huge pages."};
  }
  if (choices.find("[never]") != std::string::npos) {
    return {kWarning, "huge pages", "off, so large heaps are slower and snapshot pauses longer",
            fmt::format("As root: echo madvise > {}", kSetting)};
  }
  if (prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1) {
    return {kWarning, "huge pages", "turned off by a parent process, with PR_SET_THP_DISABLE",
            "Start the program from elsewhere."};
  }
  return {kOk, "huge pages", "available"};
}

Observation examine_limits() {
  const size_t bytes = machine::memory_limit().limit_bytes;
  return {kOk, "limits",
          fmt::format("{}, {}", format_count(machine::usable_cpus(), "CPU"),
                      bytes == 0 ? "no cgroup memory limit" : format_bytes(bytes) + " by cgroup")};
}

Observation examine_unwinder() {
  if (dlopen("libunwind.so.8", RTLD_LAZY | RTLD_LOCAL) != nullptr) {
    return {kOk, "stacks", "libunwind is installed, so leaks can be listed by stack"};
  }
  return {kWarning, "stacks", "libunwind.so.8 is missing, so leaks cannot be listed by stack",
          "Install libunwind8."};
}

}  // namespace

void examine_machine(Checkup& checkup) {
  examine_collector(checkup);
  checkup.insert(checkup.end(), {examine_huge_pages(), examine_limits(), examine_unwinder()});
}

int leak_and_collect() {
  const auto collect = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "g1gc_collect"));
  if (collect == nullptr) throw Error("libg1gc.so is not loaded");
  for (size_t leaked = 0; leaked < kLeakedBytes; leaked += kKiB) {
    [[maybe_unused]] void* volatile block = calloc(1, kKiB);
  }
  collect();
  return 0;
}

}  // namespace g1gc::cli
