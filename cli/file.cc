#include "cli/file.h"

#include <fcntl.h>

#include <array>
#include <fstream>

#include "base/range.h"
#include "cli/error.h"

namespace g1gc::cli {

std::string Descriptor::read_all(std::string_view name) const {
  std::string text;
  std::array<char, 64 * kKiB> buffer;
  while (const ssize_t bytes = read(number_, buffer.data(), buffer.size())) {
    if (bytes < 0) throw system_error(fmt::format("cannot read {}", name));
    text.append(buffer.data(), bytes);
  }
  return text;
}

std::string read_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw system_error("cannot read " + path);
  return file.read_all(path);
}

void write_file(const std::string& path, std::string_view text) {
  std::ofstream file(path);
  if (!(file << text << std::flush)) throw system_error("cannot write " + path);
}

}  // namespace g1gc::cli
