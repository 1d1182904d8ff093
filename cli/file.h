// Descriptors and whole files.
#pragma once

#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

namespace g1gc::cli {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  // Negative if there is none.
  int get() const { return number_; }

  // From the current offset to the end. Errors are reported under `name`.
  std::string read_all(std::string_view name) const;

 private:
  int number_;
};

// These throw an Error that names the file.
std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view text);

}  // namespace g1gc::cli
