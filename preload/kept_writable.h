// Heap blocks that the kernel writes at times no wrapper sees, and that the mprotect barrier must
// therefore never protect: stacks, libc's own buffers, and locks that the kernel handles.
#pragma once

#include <csignal>
#include <cstddef>

#include "heap/mprotect_barrier.h"

namespace g1gc::preload {

template <class... Pointers>
void keep_writable(Pointers... pointers) {
  if (heap::uses_mprotect()) (heap::keep_writable(address_of(pointers)), ...);
}

// After a successful sigaltstack.
void note_signal_stack(const stack_t& stack);

// For the slow path of the malloc family, with its return address.
void note_allocation(const void* block, size_t size, const void* caller);

}  // namespace g1gc::preload
