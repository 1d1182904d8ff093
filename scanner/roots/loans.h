// The inner side of scanner/lent.h.
#pragma once

#include <cstdint>

#include "base/address_map.h"
#include "base/lock.h"
#include "base/range.h"
#include "base/signal_block.h"
#include "scanner/filter.h"
#include "scanner/lent.h"

namespace g1gc::scanner::loans {

constexpr uintptr_t without_tag(uintptr_t word) { return word & Candidate::kAddressMask; }

constexpr bool may_point_to_heap(uintptr_t word) {
  return address_map::kHeap.contains(without_tag(word));
}

inline constinit Lock lock{LockRank::kRoots};

// Guards every record of a loan.
class Access {
  SignalBlock no_handlers_;
  Locked locked_{lock};
};

void note_lost();
bool some_were_lost();

// In a pause: memory that holds the values, among other words.
Range placed_values();
// First drops those that have arrived, and if `thorough`, those in pipes that are gone.
Range values_in_transit(bool thorough);

}  // namespace g1gc::scanner::loans
