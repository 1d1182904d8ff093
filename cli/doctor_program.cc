// Whether the loader will preload the library into a program, and whether its blocks will be ours.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "base/options.h"
#include "base/parse.h"
#include "cli/binary.h"
#include "cli/checkup.h"
#include "cli/error.h"
#include "cli/file.h"
#include "cli/program.h"

namespace g1gc::cli {
namespace {

using enum Health;

constexpr int kMostInterpreters = 4;  // The kernel's limit on scripts that run scripts.

// An allocator that a program may bring, known by its library or by a symbol of a built-in copy.
struct Rival {
  std::string_view name;
  std::string_view library;
  std::string_view symbol;
  bool coexists;
};

constexpr std::array kRivals{
    Rival{"AddressSanitizer", "libasan.", "__asan_init", false},
    Rival{"ThreadSanitizer", "libtsan.", "__tsan_init", false},
    Rival{"LeakSanitizer", "liblsan.", "__lsan_init", false},
    Rival{"jemalloc", "libjemalloc.", "mallocx", true},
    Rival{"tcmalloc", "libtcmalloc", "tc_malloc", true},
    Rival{"mimalloc", "libmimalloc.", "mi_malloc", true},
    Rival{"Boehm's collector", "libgc.", "GC_malloc", true},
};

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* variable = getenv("PATH");
  for (std::string_view folders = variable == nullptr ? "/bin:/usr/bin" : variable;
       !folders.empty();) {
    const auto path = std::filesystem::path(take_until(folders, ':')) / name;
    if (access(path.c_str(), X_OK) == 0 && is_regular_file(path)) return path;
  }
  throw Error(fmt::format("cannot find {} on PATH", name));
}

// The program that the file's "#!" line names, looking through env. Empty if it has no such line.
std::string interpreter_of(const Descriptor& file) {
  std::array<char, 256> start{};
  if (pread(file.get(), start.data(), start.size() - 1, 0) < 2) return "";
  std::string_view text = start.data();
  if (!text.starts_with("#!")) return "";
  std::istringstream words(std::string(take_until(text, '\n').substr(2)));
  std::string first;
  words >> first;
  for (std::string word; first.ends_with("/env") && words >> word;) {
    if (!word.starts_with('-') && word.find('=') == std::string::npos) return word;
  }
  return first;
}

// The loader ignores LD_PRELOAD when a program gains privileges by starting.
void examine_privileges(const std::string& path, const struct stat& status, Checkup& checkup) {
  const auto add = [&](std::string_view what, bool gains) {
    checkup.push_back(
        {gains ? kProblem : kWarning, "privileges",
         fmt::format("{} {}, so the loader ignores LD_PRELOAD{}", path, what,
                     gains ? "" : " when another user starts it"),
         "Run a plain copy as a user who has the privileges, or link it with -lg1gc."});
  };
  if ((status.st_mode & S_ISUID) != 0) add("is set-user-ID", status.st_uid != getuid());
  if ((status.st_mode & S_ISGID) != 0) add("is set-group-ID", status.st_gid != getgid());
  if (getxattr(path.c_str(), "security.capability", nullptr, 0) > 0) {
    add("has file capabilities", getuid() != 0);
  }
}

Observation examine_linking(const std::string& path, const Binary& binary) {
  if (!binary.is_loadable) return {kProblem, "linking", path + " is damaged, or is no program"};
  if (!binary.is_x86_64) {
    return {kProblem, "linking", path + " is not an x86-64 program", "Use a 64-bit x86 build."};
  }
  if (binary.interpreter.empty() && !binary.libraries.empty()) {
    return {kProblem, "linking", path + " is a library", "Name the program that loads it."};
  }
  if (binary.interpreter.empty()) {
    return {kProblem, "linking", path + " is statically linked, so nothing can be preloaded",
            "Use a dynamically linked build."};
  }
  if (binary.interpreter.find("ld-musl") != std::string::npos) {
    return {kProblem, "linking", path + " uses musl", "Use a build for glibc."};
  }
  return {kOk, "linking", path + " is a dynamically linked x86-64 program"};
}

Observation examine_allocator(const Binary& binary) {
  const auto* rival = std::find_if(kRivals.begin(), kRivals.end(), [&](const Rival& one) {
    const auto library = binary.libraries.lower_bound(one.library);
    return binary.defined.contains(one.symbol) ||
           (library != binary.libraries.end() && library->starts_with(one.library));
  });
  if (rival != kRivals.end() && !rival->coexists) {
    return {kProblem, "allocator", fmt::format("it is built with {}", rival->name),
            "Use a build without sanitizers."};
  }
  if (binary.defined.contains("malloc")) {
    return {kProblem, "allocator", "it has its own malloc, which comes before any preload",
            "Use a build with the system's allocator."};
  }
  if (rival != kRivals.end()) {
    return {kWarning, "allocator",
            fmt::format("it has {}, and blocks that it asks of that by name are not collected",
                        rival->name),
            "Prefer a build with the system's allocator."};
  }
  if (binary.sections.contains(".go.buildinfo")) {
    return {kWarning, "allocator",
            "it is a Go program, and only what its C code leaks is collected"};
  }
  return {kOk, "allocator", "it has no malloc of its own"};
}

void examine_exclusion(const std::string& path, Checkup& checkup) {
  const std::string entry = "G1GC_EXCLUDE=" + Program().variable("G1GC_EXCLUDE");
  const std::string_view name = path;
  if (read_options(std::array<const char*, 2>{entry.c_str()}.data(), {&name, 1}).mode ==
      Mode::kOff) {
    checkup.push_back(
        {kProblem, "options", "G1GC_EXCLUDE covers " + path, "Take it out of the list."});
  }
}

}  // namespace

void examine_program(const std::string& name, Checkup& checkup) {
  std::string path = find_program(name);
  for (int depth = 0; depth <= kMostInterpreters; ++depth) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    struct stat status {};
    if (file.get() < 0 || fstat(file.get(), &status) != 0)
      throw system_error("cannot read " + path);
    if (!S_ISREG(status.st_mode)) throw Error(path + " is not a file");
    examine_exclusion(path, checkup);

    if (const std::optional<Binary> binary = read_binary(file.get())) {
      checkup.push_back(examine_linking(path, *binary));
      if (checkup.back().health != kOk) return;
      checkup.push_back(examine_allocator(*binary));
      return examine_privileges(path, status, checkup);
    }
    const std::string interpreter = interpreter_of(file);
    if (interpreter.empty()) throw Error(path + " is neither an ELF program nor a #! script");
    checkup.push_back({kOk, "script", fmt::format("{} is run by {}", path, interpreter)});
    path = find_program(interpreter);
  }
  throw Error(name + " has too many levels of interpreters");
}

}  // namespace g1gc::cli
