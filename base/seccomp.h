// Staying within seccomp filters, which may answer an unexpected call by killing the process.
#pragma once

namespace g1gc {

// Has sys::call refuse whichever of our calls an inherited filter would punish. Call on a thread of
// the program before starting a service thread. One system call where there is no filter.
void vet_system_calls();

}  // namespace g1gc
