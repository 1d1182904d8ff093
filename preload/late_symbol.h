// Like next.h, for a function of a library that may have been opened later, or with RTLD_LOCAL.
#pragma once

#include <string_view>

namespace g1gc::preload {

// Ends the process if there is none. Takes a lock of the loader.
void* find_late_symbol(std::string_view symbol);

template <class Signature>
Signature* late_symbol(std::string_view symbol) {
  return reinterpret_cast<Signature*>(find_late_symbol(symbol));
}

}  // namespace g1gc::preload
