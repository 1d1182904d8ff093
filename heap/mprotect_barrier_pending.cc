#include "heap/barrier.h"

namespace g1gc::heap {
[[gnu::weak]] Barrier* open_mprotect_barrier() { return nullptr; }
}  // namespace g1gc::heap
