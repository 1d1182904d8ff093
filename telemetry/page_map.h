// A hash map from nonzero words, on pages of its own, with linear probing. Like PageVector it takes
// no lock and has no destructor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/page_vector.h"
#include "telemetry/sampling.h"

namespace g1gc::telemetry {

template <class Value>
class PageMap {
 public:
  const Value* find(uint64_t key) const {
    if (size_ == 0) return nullptr;
    const Slot& slot = slots_[position_of(key)];
    return slot.key == key ? &slot.value : nullptr;
  }

  // False when memory has run out.
  bool set(uint64_t key, Value value) {
    if (4 * size_ >= 3 * slots_.size() && !grow()) return false;
    Slot& slot = slots_[position_of(key)];
    size_ += slot.key == 0;
    slot = {key, value};
    return true;
  }

  std::optional<Value> take(uint64_t key) {
    if (size_ == 0) return std::nullopt;
    size_t hole = position_of(key);
    if (slots_[hole].key == 0) return std::nullopt;
    const Value value = slots_[hole].value;
    // Close the hole, lest it end the search for a later key.
    for (size_t next = wrap(hole + 1); slots_[next].key != 0; next = wrap(next + 1)) {
      if (wrap(next - home_of(slots_[next].key)) < wrap(next - hole)) continue;
      slots_[hole] = slots_[next];
      hole = next;
    }
    slots_[hole].key = 0;
    --size_;
    return value;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.key != 0) visit(slot.key, slot.value);
    }
  }

  template <class Update>
  void update_each(Update update) {
    for (Slot& slot : slots_) {
      if (slot.key != 0) update(slot.key, slot.value);
    }
  }

  // Memory that holds every key, and no former one.
  Range storage() const { return {address_of(slots_.begin()), address_of(slots_.end())}; }

  void release() {
    slots_.release();
    size_ = 0;
  }

 private:
  struct Slot {
    uint64_t key;
    Value value;
  };

  // Neighbouring addresses share cache lines here too.
  static size_t home_of(uint64_t key) { return mix(key / 256) + key / 16 % 16; }

  size_t wrap(size_t position) const { return position & (slots_.size() - 1); }

  // Where `key` is, or belongs.
  size_t position_of(uint64_t key) const {
    size_t position = wrap(home_of(key));
    while (slots_[position].key != 0 && slots_[position].key != key) position = wrap(position + 1);
    return position;
  }

  bool grow() {
    PageVector<Slot> other;
    if (!other.resize(std::max<size_t>(2 * slots_.size(), 256))) return false;
    slots_.swap(other);
    for (const Slot& slot : other) {
      if (slot.key != 0) slots_[position_of(slot.key)] = slot;
    }
    other.release();
    return true;
  }

  PageVector<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace g1gc::telemetry
