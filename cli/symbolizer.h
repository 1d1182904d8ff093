// Turns return addresses into functions, files and lines, from the files that a process had mapped.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

struct Dwfl;

namespace g1gc::cli {

// What a stripped file does not tell is empty.
struct Frame {
  std::string module;
  uint64_t offset = 0;  // Of the call, as addr2line takes it.
  std::string function;
  std::string file;
  int line = 0;

  bool operator<(const Frame& other) const {
    return std::tie(offset, module, function) <
           std::tie(other.offset, other.module, other.function);
  }
};

class Symbolizer {
 public:
  // `maps` is in the format of /proc/PID/maps.
  explicit Symbolizer(std::string maps);

  // Several where calls were inlined, innermost first.
  const std::vector<Frame>& frames_at(uint64_t return_address);

 private:
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  std::map<uint64_t, std::vector<Frame>> known_;
};

}  // namespace g1gc::cli
