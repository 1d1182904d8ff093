// Holding the pointers in asynchronous requests from their submission to their completion. A
// request is known by its queue and its tag, which others may share. Call with a loans::Access, or
// in a pause.
#pragma once

#include <cstdint>
#include <span>

#include "base/range.h"

namespace g1gc::scanner::requests {

void note_submitted(uint64_t queue, uint64_t tag, std::span<const uintptr_t> words);
void note_finished(uint64_t queue, uint64_t tag);
void forget(uint64_t queue);

// Memory that holds their pointers, among other words.
Range unfinished();

}  // namespace g1gc::scanner::requests
