// Values that the kernel keeps until the program replaces or deletes them. Closing a descriptor
// ends its loans unseen; they stay until its number is used in the same way again, which bounds
// them.
#include <array>
#include <atomic>

#include "base/page_map.h"
#include "scanner/lent.h"
#include "scanner/roots/loans.h"
#include "scanner/signal_actions.h"

namespace g1gc::scanner {
namespace {

constinit uint64_t mask_before_fork = 0;
constinit PageMap<uintptr_t, LoanPlace> table;
constinit std::atomic<bool> has_lent{false};
constinit std::atomic<bool> lost{false};

}  // namespace

void lock_loans() {
  const uint64_t mask = SignalBlock::begin();
  loans::lock.lock();
  mask_before_fork = mask;
}

void unlock_loans() {
  const uint64_t mask = mask_before_fork;
  loans::lock.unlock();
  SignalBlock::end(mask);
}

void lend_for_thread(ThreadLoan loan, const void* value) {
  // A thread's variables are roots for as long as it lives.
  static G1GC_THREAD_LOCAL std::array<const void* volatile, static_cast<size_t>(ThreadLoan::kCount)>
      values{};
  if (!in_vfork_child) values[static_cast<size_t>(loan)] = value;
}

uintptr_t lend(LoanPlace place, uintptr_t value) {
  if (!loans::may_point_to_heap(value)) value = 0;
  if (value == 0 && !has_lent) return 0;
  const loans::Access access;
  const uintptr_t previous = table.take(place).value_or(0);
  if (value != 0 && !table.set(place, value)) loans::note_lost();
  has_lent = !table.empty();
  return previous;
}

void loans::note_lost() { lost = true; }
bool loans::some_were_lost() { return lost; }
Range loans::placed_values() { return table.empty() ? Range{} : table.storage(); }

}  // namespace g1gc::scanner
