// The calls on processes, privileges and mappings that a program can also make through syscall().
#pragma once

#include <array>
#include <optional>

namespace g1gc::preload {

// Makes the call with the care that its libc wrapper gets, and returns the kernel's result, which
// is a negative errno value on failure. Does nothing, and returns nothing, for any other number.
std::optional<long> make_process_call(long number, const std::array<long, 6>& arguments);

}  // namespace g1gc::preload
