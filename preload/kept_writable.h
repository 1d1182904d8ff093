// Heap blocks that the kernel writes at times no wrapper sees, and that the mprotect barrier must
// therefore never protect: stacks, libc's own buffers, and locks that the kernel handles.
#pragma once

#include <csignal>
#include <cstddef>

#include "base/options.h"
#include "heap/mprotect_barrier.h"

namespace g1gc::preload {

inline bool uses_mprotect() { return options().barrier == BarrierKind::kMprotect; }

template <class... Pointers>
void keep_writable(Pointers... pointers) {
  if (uses_mprotect()) (heap::keep_writable(address_of(pointers)), ...);
}

// This memory will be the stack of a coroutine or of signal handlers.
void note_stack(const stack_t& stack);

// For the slow path of the malloc family, with its return address.
void note_allocation(const void* block, size_t size, const void* caller);

}  // namespace g1gc::preload
