// Staying within seccomp filters, which may answer an unexpected call by killing the process.
//
// One call number serves both to start a thread and to copy the process. SYS_fork, which we never
// call, stands for the second: ask sys::refused(SYS_fork) before making a copy.
#pragma once

#include <linux/filter.h>

#include <span>

namespace g1gc {

// Has sys::call refuse whichever of our calls an inherited filter would punish. Call on a thread of
// the program before starting a service thread or making an unusual call. One system call where
// there is no filter, and none after the first time.
void vet_system_calls();

// These two are for a filter that the program is about to install.

// Whether the filter lets through every call that a collection cannot do without.
bool permits_collection(std::span<const sock_filter> filter);

// Has sys::call refuse every call that the filter might punish.
void refuse_punished_calls(std::span<const sock_filter> filter);

}  // namespace g1gc
