// The forms of the C++ operators that take a size or std::nothrow. They are in a file of their own
// so that their calls go through the loader, and reach the program's operators if it has replaced
// some.
#include <cstddef>
#include <new>

#include "base/compiler.h"
#include "base/own_module.h"
#include "preload/allocate.h"
#include "preload/late_symbol.h"

using std::align_val_t;
using std::nothrow_t;

namespace {

// `Alignment` is align_val_t or nothing.
template <class... Alignment>
void* new_or_null(std::string_view symbol, size_t size, const nothrow_t& tag,
                  Alignment... alignment) {
  const auto is_ours = [](void* (*form)(size_t, Alignment...)) {
    return g1gc::own_module().contains(reinterpret_cast<uintptr_t>(form));
  };
  void* block = nullptr;
  if (is_ours(operator new) && is_ours(operator new[])) {
    if constexpr (sizeof...(alignment) == 0) {
      block = g1gc::preload::allocate(size);
    } else {
      block = g1gc::preload::allocate_aligned(static_cast<size_t>(alignment)..., size);
    }
  }
  if (block != nullptr) return block;
  return g1gc::preload::late_symbol<void*(size_t, Alignment..., const nothrow_t&)>(symbol)(
      size, alignment..., tag);
}

}  // namespace

// NOLINTBEGIN(misc-new-delete-overloads)

G1GC_EXPORT void* operator new(size_t size, const nothrow_t& tag) noexcept {
  return new_or_null("_ZnwmRKSt9nothrow_t", size, tag);
}
G1GC_EXPORT void* operator new[](size_t size, const nothrow_t& tag) noexcept {
  return new_or_null("_ZnamRKSt9nothrow_t", size, tag);
}
G1GC_EXPORT void* operator new(size_t size, align_val_t alignment, const nothrow_t& tag) noexcept {
  return new_or_null("_ZnwmSt11align_val_tRKSt9nothrow_t", size, tag, alignment);
}
G1GC_EXPORT void* operator new[](size_t size, align_val_t alignment,
                                 const nothrow_t& tag) noexcept {
  return new_or_null("_ZnamSt11align_val_tRKSt9nothrow_t", size, tag, alignment);
}

// The size is not needed, and programs get it wrong.
#define G1GC_DEFINE_FORMS_OF(erase)                                                       \
  G1GC_EXPORT void erase(void* block, size_t) noexcept { erase(block); }                  \
  G1GC_EXPORT void erase(void* block, const nothrow_t&) noexcept { erase(block); }        \
  G1GC_EXPORT void erase(void* block, size_t, align_val_t alignment) noexcept {           \
    erase(block, alignment);                                                              \
  }                                                                                       \
  G1GC_EXPORT void erase(void* block, align_val_t alignment, const nothrow_t&) noexcept { \
    erase(block, alignment);                                                              \
  }

G1GC_DEFINE_FORMS_OF(operator delete)
G1GC_DEFINE_FORMS_OF(operator delete[])
// NOLINTEND(misc-new-delete-overloads)
