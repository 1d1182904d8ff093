// An epoll entry lasts as long as its file, which may outlive the descriptor that named it. When
// that number is added again, the earlier value is held until a review finds it in no epoll
// instance.
//
// A value that is in none has ended or has been delivered to memory, where the next scan finds it.
// A review that cannot read everything drops nothing. Only the coordinator calls these.
#pragma once

#include <array>
#include <cstdint>

#include "base/range.h"

namespace g1gc::scanner::orphaned_loans {

// In a pause: memory that holds the values.
std::array<Range, 2> values();

// The rest are for outside pauses.

// Before a collection. Starts a review if one is due, and may leave it unfinished.
void review_until(int64_t deadline_ns);

// Looks at a few more descriptors. False once no review is under way.
bool continue_review();

// Before a collection that is to find all the garbage.
void review_now();

}  // namespace g1gc::scanner::orphaned_loans
