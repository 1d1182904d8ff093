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

  // Copies of one line, as in an unrolled loop, are the same place.
  auto place() const {
    return std::tuple_cat(std::tuple(file.empty() ? offset : 0),
                          std::tie(line, function, file, module));
  }
  bool operator<(const Frame& other) const { return place() < other.place(); }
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
