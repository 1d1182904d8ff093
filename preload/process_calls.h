// The calls on processes, privileges and mappings, which a program can make through libc's
// functions or through syscall().
#pragma once

#include <array>
#include <optional>

namespace g1gc::preload {

// Makes the call with the care that its libc wrapper gets, and returns the kernel's result, which
// is a negative errno value on failure. Does nothing, and returns nothing, for any other number.
std::optional<long> make_process_call(long number, const std::array<long, 6>& arguments);

// The program is about to use a userfaultfd of its own, and a mapping can have only one.
void yield_userfaultfd();

}  // namespace g1gc::preload
