// How a wrapper reaches the function that it wraps: G1GC_NEXT(read)(fd, buffer, bytes).
//
// dlsym would take the loader's lock, allocate and clear dlerror's message. This reads the loaded
// objects' symbol tables instead, on first use, so it works before any constructor, in a signal
// handler and in the child of a vfork, and leaves errno alone.
#pragma once

#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/compiler.h"
#include "base/elf_symbol.h"

// Starts the definition of a wrapper.
#define G1GC_WRAPPER extern "C" G1GC_EXPORT

// The next definition of a declared function, with its type. Null if libc is too old to have it.
#define G1GC_NEXT(name) reinterpret_cast<decltype(&::name)>(::g1gc::preload::next<#name>())

namespace g1gc::preload {

// Has the loader find `wrapper` under this symbol, which is writable. find_next still finds the
// original.
void redirect(const link_map& object, Elf64_Sym& symbol, uintptr_t wrapper);

const link_map& own_object();
const link_map& libc_object();

// The first definition among the objects that were loaded after this one, or null.
void* find_next(std::string_view name);

// Whether this is the address of code in libc itself.
bool is_in_libc(const void* code);

template <size_t kBytes>
struct SymbolName {
  constexpr SymbolName(const char (&literal)[kBytes]) {  // NOLINT: made from a string literal
    std::copy_n(literal, kBytes, text.begin());
  }
  std::array<char, kBytes> text{};
};

template <SymbolName kName>
G1GC_ALWAYS_INLINE void* next() {
  static constinit std::atomic<void*> known{nullptr};
  void* function = known.load(std::memory_order_relaxed);
  if (function == nullptr) [[unlikely]] {
    function = find_next({kName.text.data(), kName.text.size() - 1});
    known.store(function, std::memory_order_relaxed);
  }
  return function;
}

}  // namespace g1gc::preload
