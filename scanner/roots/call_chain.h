// Whether a stopped thread's frames lead without a break to the one that the thread began with.
#pragma once

#include <cstddef>

#include "base/range.h"
#include "scanner/world.h"

namespace g1gc::scanner {

// False for a thread that runs on an array inside `stack`, and whenever that cannot be ruled out.
// Takes the frames that it looks at from `budget`. It may fault, so run it guarded.
bool call_chain_is_whole(const StoppedThread& thread, Range stack, size_t& budget);

}  // namespace g1gc::scanner
