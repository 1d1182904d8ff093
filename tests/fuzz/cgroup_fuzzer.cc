// Whatever the cgroup files hold, reading them ends and leaves a CPU to run on.
#include <filesystem>
#include <fstream>
#include <string>

#include "base/check.h"
#include "base/machine.h"
#include "base/parse.h"

namespace {

struct FakeRoot {
  FakeRoot() {
    G1GC_CHECK(mkdtemp(path.data()) != nullptr);
    std::filesystem::create_directories(path + "/proc/thread-self");
  }
  ~FakeRoot() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / "g1gc-XXXXXX";
};

}  // namespace

// The input is the files' contents, with NULs between them.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const FakeRoot root;
  std::string_view input(data, size);
  for (const char* file : {"/proc/thread-self/cgroup", "/proc/thread-self/mountinfo", "/cpu.max",
                           "/memory.max", "/memory.stat"}) {
    std::filesystem::remove(root.path + file);  // Truncating would make some file systems flush.
    std::ofstream(root.path + file) << g1gc::take_until(input, '\0');
  }
  G1GC_CHECK(g1gc::machine::usable_cpus(root.path) >= 1);
  const auto memory = g1gc::machine::memory_limit(root.path);
  G1GC_CHECK(memory.limit_bytes != 0 || memory.used_bytes == 0);
  return 0;
}
