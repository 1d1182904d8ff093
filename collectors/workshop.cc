#include "collectors/workshop.h"

#include <algorithm>

#include "heap/ledger.h"
#include "heap/unit_pool.h"

namespace g1gc::collectors {

telemetry::Occupancy Workshop::occupancy() const {
  const heap::Ledger& ledger = heap::ledger;
  const size_t aged = minus_or_zero(ledger.aged.get(), ledger.humongous_aged.get());
  return {.eden_bytes = minus_or_zero(ledger.eden.get(), ledger.humongous_eden.get()),
          .survivor_bytes = std::min(aged, survivor_bytes),
          .old_bytes = minus_or_zero(aged, survivor_bytes),
          .humongous_bytes = ledger.humongous_eden.get() + ledger.humongous_aged.get(),
          .committed_bytes = heap::resident_bytes()};
}

}  // namespace g1gc::collectors
