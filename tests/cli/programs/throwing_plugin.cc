#include <stdexcept>
#include <string>

extern "C" int throw_and_catch() {
  try {
    throw std::runtime_error("42");
  } catch (const std::exception& error) {
    return std::stoi(error.what());
  }
}
