// What the mprotect barrier needs from the layers above. The kernel does not take a fault on the
// program's behalf: it fails the call. So whatever it may write has to be writable beforehand.
//
// Ranges need not be aligned or lie in the heap. Except where noted, any thread may call these,
// also from a signal handler.
#pragma once

#include <cstdint>

#include "base/options.h"
#include "base/range.h"

namespace g1gc::heap {

// libc reads files, directories and sockets into no smaller block. Under this barrier such requests
// take malloc's slow path, which looks at who made them.
inline constexpr size_t kSmallestLibcBufferBytes = kKiB;

inline bool uses_mprotect() { return options().barrier == BarrierKind::kMprotect; }

bool mprotect_barrier_is_open();

// For SIGSEGV's handler, on a refused write: true if the write should be tried again.
bool resolve_write_fault(uintptr_t address);

// Until the next pause.
void make_writable(Range range);

// For as long as the block that contains `address` is allocated. Works before the barrier opens.
void keep_writable(uintptr_t address);

// For good, once the kernel may write anywhere at any time. Every page then counts as written.
void keep_all_writable();

// For the coordinator, with the world stopped: pages that this pause must not protect.
void forget_spared_pages();
void spare_pages(Range range);

}  // namespace g1gc::heap
