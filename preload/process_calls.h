// The calls on processes, privileges and mappings, which a program can make through libc's
// functions or through syscall().
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace g1gc::preload {

// Makes the call with the care that its libc wrapper gets, and returns the kernel's result, which
// is a negative errno value on failure. Does nothing, and returns nothing, for any other number.
std::optional<long> make_process_call(long number, const std::array<long, 6>& arguments);

// Before an ioctl on a userfaultfd of the program's own.
void note_userfaultfd_request(uint32_t request, uintptr_t argument);

}  // namespace g1gc::preload
