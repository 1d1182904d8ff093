// Pages for the library's own use. They lie in address_map::kOurs and so are never roots. No
// function here takes a lock.
#pragma once

#include <cstddef>

#include "base/range.h"

namespace g1gc::own_memory {

// Takes addresses that nothing else will be given, without mapping them.
uintptr_t claim_addresses(size_t bytes, size_t alignment = kPageBytes);

enum class Sharing { kPrivate, kShared };

// Maps zeroed pages at exactly this place, if it is vacant.
bool map_at(Range pages, Sharing sharing = Sharing::kPrivate);

// Zeroed pages, or null.
void* map(size_t bytes, Sharing sharing = Sharing::kPrivate);
void unmap(void* memory, size_t bytes);

// Moves the contents of `memory`, which may be null, to a larger mapping. Null on failure.
void* grow(void* memory, size_t old_bytes, size_t new_bytes);

}  // namespace g1gc::own_memory
