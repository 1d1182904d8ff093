#include "preload/next.h"

#include "base/own_module.h"
#include "base/range.h"

namespace g1gc::preload {
namespace {

void* find_function(const link_map& object, std::string_view name) {
  const Elf64_Sym* symbol = find_symbol(object, name);
  if (symbol == nullptr) return nullptr;
  const bool is_redirected = own_module().contains(object.l_addr + symbol->st_value);
  void* address = pointer_to(object.l_addr + (is_redirected ? symbol->st_size : symbol->st_value));
  const bool is_resolver = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
  return is_resolver ? reinterpret_cast<void* (*)()>(address)() : address;
}

}  // namespace

// The loader has no use for a function's size, so the original value is kept there.
void redirect(const link_map& object, Elf64_Sym& symbol, uintptr_t wrapper) {
  symbol.st_size = symbol.st_value;
  std::atomic_ref(symbol.st_value).store(wrapper - object.l_addr);
}

const link_map& own_object() {
  const link_map* object = _r_debug.r_map;
  while (object->l_ld != _DYNAMIC) object = object->l_next;
  return *object;
}

const link_map& libc_object() {
  static constinit std::atomic<const link_map*> known{nullptr};
  const link_map* libc = known.load(std::memory_order_relaxed);
  if (libc == nullptr) [[unlikely]] {
    libc = _r_debug.r_map;
    while (find_symbol(*libc, "gnu_get_libc_release") == nullptr) libc = libc->l_next;
    known.store(libc, std::memory_order_relaxed);
  }
  return *libc;
}

// The search ends at libc, and the objects up to there are never unloaded, so it needs no lock.
void* find_next(std::string_view name) {
  for (const link_map* object = own_object().l_next; object != nullptr; object = object->l_next) {
    if (find_symbol(*object, "__vdso_time") != nullptr) continue;  // Its functions are not libc's.
    if (void* function = find_function(*object, name)) return function;
  }
  return find_function(libc_object(), name);  // It comes first if dlopen has loaded us.
}

bool is_in_libc(const void* code) {
  const link_map& libc = libc_object();
  return Range{libc.l_addr, address_of(libc.l_ld)}.contains(address_of(code));
}

}  // namespace g1gc::preload
