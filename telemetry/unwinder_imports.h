// Makes libunwind fit to run inside malloc, by replacing some of the functions that it imports.
//
// Left alone it would probe memory with mincore, which service managers' filters forbid, and by
// writing into a pipe whose number a daemon may have reused; take the loader's lock while holding
// its own; allocate its TLS; and leave a lock held across fork.
#pragma once

#include <link.h>

#include "base/compiler.h"
#include "base/lock.h"

namespace g1gc::telemetry {

// A program may use the same libunwind. Its calls get libc's locks and signal masks as before.
inline G1GC_THREAD_LOCAL bool capturing_stack = false;

[[nodiscard]] bool replace_unwinder_imports(const link_map& libunwind);

// Held along with any of libunwind's mutexes, and across a fork.
Lock& unwinder_lock();

}  // namespace g1gc::telemetry
