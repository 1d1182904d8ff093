// The four C++ operators that all the others come down to.
//
// The library has no C++ runtime. A request that it cannot serve goes to the program's, whose
// operator fails in malloc too, and then calls the new_handler and throws.
#include <new>

#include "base/compiler.h"
#include "preload/allocate.h"
#include "preload/late_symbol.h"

namespace g1gc::preload {
namespace {

G1GC_NOINLINE void* new_slowly(size_t size) {
  void* block = allocate_slowly(size);
  return block != nullptr ? block : late_symbol<void*(size_t)>("_Znwm")(size);
}

}  // namespace
}  // namespace g1gc::preload

namespace preload = g1gc::preload;

G1GC_EXPORT void* operator new(size_t size) {
  void* block = preload::allocate_fast(size);
  return block != nullptr ? block : preload::new_slowly(size);
}

G1GC_EXPORT void* operator new(size_t size, std::align_val_t alignment) {
  void* block = preload::allocate_aligned(static_cast<size_t>(alignment), size);
  if (block != nullptr) return block;
  return preload::late_symbol<void*(size_t, std::align_val_t)>("_ZnwmSt11align_val_t")(size,
                                                                                       alignment);
}

G1GC_EXPORT void operator delete(void* block) noexcept { preload::deallocate(block); }
G1GC_EXPORT void operator delete(void* block, std::align_val_t) noexcept {
  preload::deallocate(block);
}
