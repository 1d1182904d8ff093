// Reads the small text files of /proc and /sys, with raw system calls and no allocation.
#pragma once

#include <string_view>

#include "base/function_ref.h"

namespace g1gc {

// Calls `visit` for each line, without its newline. Lines of 4 KiB or more are left out, and a file
// that cannot be read has none.
void for_each_line(const char* path, FunctionRef<void(std::string_view)> visit);

}  // namespace g1gc
