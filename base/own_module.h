// Where this library is loaded.
#pragma once

#include <elf.h>

#include "base/range.h"

// The linker's names for the module's header and its end.
// NOLINTBEGIN(bugprone-dynamic-static-initializers)
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;
extern "C" [[gnu::visibility("hidden")]] const char _end[];
// NOLINTEND(bugprone-dynamic-static-initializers)

namespace g1gc {

inline Range own_module() { return {address_of(&__ehdr_start), address_of(_end)}; }

}  // namespace g1gc
