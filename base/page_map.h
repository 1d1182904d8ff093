// A hash map on pages of its own, with linear probing. Like PageVector it takes no lock and has no
// destructor. A key is never Key{}, and its type has a hash_of().
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/mix.h"
#include "base/page_vector.h"

namespace g1gc {

// Neighbouring addresses share cache lines here too.
constexpr size_t hash_of(uint64_t address) { return mix(address / 256) + address / 16 % 16; }

template <class Value, class Key = uint64_t>
class PageMap {
 public:
  const Value* find(Key key) const {
    if (size_ == 0) return nullptr;
    const Slot& slot = slots_[position_of(key)];
    return slot.key == key ? &slot.value : nullptr;
  }

  // False when memory has run out.
  bool set(Key key, Value value) {
    if (4 * size_ >= 3 * slots_.size() && !grow()) return false;
    Slot& slot = slots_[position_of(key)];
    size_ += slot.key == Key{};
    slot = {key, value};
    return true;
  }

  std::optional<Value> take(Key key) {
    if (size_ == 0) return std::nullopt;
    size_t hole = position_of(key);
    if (slots_[hole].key == Key{}) return std::nullopt;
    const Value value = slots_[hole].value;
    // Close the hole, lest it end the search for a later key.
    for (size_t next = wrap(hole + 1); slots_[next].key != Key{}; next = wrap(next + 1)) {
      if (wrap(next - hash_of(slots_[next].key)) < wrap(next - hole)) continue;
      slots_[hole] = slots_[next];
      hole = next;
    }
    slots_[hole] = {};
    --size_;
    return value;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.key != Key{}) visit(slot.key, slot.value);
    }
  }

  template <class Update>
  void update_each(Update update) {
    for (Slot& slot : slots_) {
      if (slot.key != Key{}) update(slot.key, slot.value);
    }
  }

  // Memory that holds every key and value, and no former one.
  Range storage() const { return {address_of(slots_.begin()), address_of(slots_.end())}; }

  bool empty() const { return size_ == 0; }

  void swap(PageMap& other) {
    slots_.swap(other.slots_);
    std::swap(size_, other.size_);
  }

  void release() {
    slots_.release();
    size_ = 0;
  }

 private:
  struct Slot {
    Key key;
    Value value;
  };

  size_t wrap(size_t position) const { return position & (slots_.size() - 1); }

  // Where `key` is, or belongs.
  size_t position_of(Key key) const {
    size_t position = wrap(hash_of(key));
    while (slots_[position].key != Key{} && slots_[position].key != key)
      position = wrap(position + 1);
    return position;
  }

  bool grow() {
    PageVector<Slot> other;
    if (!other.resize(std::max<size_t>(2 * slots_.size(), 256))) return false;
    slots_.swap(other);
    for (const Slot& slot : other) {
      if (slot.key != Key{}) slots_[position_of(slot.key)] = slot;
    }
    other.release();
    return true;
  }

  PageVector<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace g1gc
