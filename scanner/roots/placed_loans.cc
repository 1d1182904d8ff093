// Values that the kernel keeps until the program replaces or deletes them, in a hash table with
// linear probing. Closing a descriptor ends its loans unseen; they stay until its number is used in
// the same way again, which bounds them.
#include <array>
#include <atomic>
#include <utility>

#include "base/page_vector.h"
#include "scanner/lent.h"
#include "scanner/roots/loans.h"
#include "scanner/signal_actions.h"

namespace g1gc::scanner {
namespace {

class LoanTable {
 public:
  uintptr_t exchange(LoanPlace place, uintptr_t value) {
    if (value != 0 && 2 * (count_ + 1) > slots_.size() && !grow()) {
      loans::note_lost();
      return 0;
    }
    if (slots_.empty()) return 0;
    const size_t index = find(place);
    const uintptr_t previous = std::exchange(slots_[index], Slot{place, value}).value;
    if (previous == 0 && value != 0) ++count_;
    if (previous != 0 && value == 0) --count_;
    if (value == 0) close_gap(index);
    return previous;
  }

  bool empty() const { return count_ == 0; }  // Needs no lock.
  Range memory() const {
    return Range::of(slots_.data(), empty() ? 0 : slots_.size() * sizeof(Slot));
  }

 private:
  struct Slot {
    LoanPlace place;
    uintptr_t value = 0;  // Zero in a vacant slot.
  };

  size_t after(size_t index) const { return (index + 1) & (slots_.size() - 1); }

  // The slot that holds `place`, or the vacant one where it belongs.
  size_t find(LoanPlace place) const {
    constexpr uint64_t kMixer = 0x9e37'79b9'7f4a'7c15;
    const uint64_t hash =
        ((place.entry * kMixer) + place.owner + (uint64_t{place.field} << 32)) * kMixer;
    size_t index = (hash >> 32) & (slots_.size() - 1);
    while (slots_[index].value != 0 && slots_[index].place != place) index = after(index);
    return index;
  }

  void close_gap(size_t index) {
    slots_[index] = {};
    while (slots_[index = after(index)].value != 0) {
      const Slot slot = std::exchange(slots_[index], {});
      slots_[find(slot.place)] = slot;
    }
  }

  bool grow() {
    PageVector<Slot> other;
    if (!other.resize(std::max<size_t>(128, 2 * slots_.size()))) return false;
    slots_.swap(other);
    for (const Slot& slot : other) {
      if (slot.value != 0) slots_[find(slot.place)] = slot;
    }
    other.release();
    return true;
  }

  PageVector<Slot> slots_;
  std::atomic<size_t> count_{0};
};

constinit uint64_t mask_before_fork = 0;
constinit LoanTable table;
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
  if (value == 0 && table.empty()) return 0;
  const loans::Access access;
  return table.exchange(place, value);
}

void loans::note_lost() { lost = true; }
bool loans::some_were_lost() { return lost; }
Range loans::placed_values() { return table.memory(); }

}  // namespace g1gc::scanner
