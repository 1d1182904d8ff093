// The C++ operators for arrays. They are in a file of their own so that their calls go through the
// loader, and reach the program's operators if it has replaced some.
#include <cstddef>
#include <new>

#include "base/compiler.h"

using std::align_val_t;

G1GC_EXPORT void* operator new[](size_t size) { return operator new(size); }
G1GC_EXPORT void* operator new[](size_t size, align_val_t alignment) {
  return operator new(size, alignment);
}
G1GC_EXPORT void operator delete[](void* block) noexcept { operator delete(block); }
G1GC_EXPORT void operator delete[](void* block, align_val_t alignment) noexcept {
  operator delete(block, alignment);
}
