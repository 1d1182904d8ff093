// Figures and names as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace g1gc::cli {

// "512 B", "1.5 KiB", "731.2 MiB".
std::string format_bytes(uint64_t bytes);

// "1 block", "2 blocks".
std::string format_count(uint64_t count, std::string_view noun);

// Text from outside, with control characters as \xNN, so that it cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace g1gc::cli
