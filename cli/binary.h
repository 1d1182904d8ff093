// What an ELF file says about how it is loaded and where its memory comes from.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

namespace g1gc::cli {

struct Binary {
  using Names = std::set<std::string, std::less<>>;

  bool is_x86_64 = false;
  bool is_loadable = false;
  std::string interpreter;  // Empty if it is statically linked.
  Names libraries;
  Names sections;
  Names defined;  // Exported symbols, and the private ones unless it is stripped.
};

// Nothing if it is not an ELF file.
std::optional<Binary> read_binary(int descriptor);

}  // namespace g1gc::cli
