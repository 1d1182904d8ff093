// Address ranges, byte units and alignment.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace g1gc {

inline constexpr size_t kKiB = size_t{1} << 10;
inline constexpr size_t kMiB = size_t{1} << 20;
inline constexpr size_t kGiB = size_t{1} << 30;
inline constexpr size_t kPageBytes = 4 * kKiB;

// `alignment` is a power of two.
constexpr uintptr_t align_down(uintptr_t value, size_t alignment) {
  return value & ~(alignment - 1);
}
constexpr uintptr_t align_up(uintptr_t value, size_t alignment) {
  return align_down(value + alignment - 1, alignment);
}

// Subtraction that stops at zero.
constexpr size_t minus_or_zero(size_t whole, size_t part) { return whole - std::min(whole, part); }

inline uintptr_t address_of(const volatile void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

template <class T = void>
T* pointer_to(uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// The addresses from `begin` up to, and not including, `end`.
struct Range {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  static Range of(const void* start, size_t bytes) {
    return {address_of(start), address_of(start) + bytes};
  }

  constexpr size_t bytes() const { return end - begin; }
  constexpr bool empty() const { return end <= begin; }
  constexpr bool contains(uintptr_t address) const { return address >= begin && address < end; }
  constexpr bool overlaps(Range other) const { return !clipped_to(other).empty(); }
  constexpr Range clipped_to(Range bounds) const {
    return {std::max(begin, bounds.begin), std::min(end, bounds.end)};
  }
  // The smallest range that holds both.
  constexpr Range hull(Range other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  constexpr Range pages_touched() const {
    return {align_down(begin, kPageBytes), align_up(end, kPageBytes)};
  }
  constexpr Range pages_within() const {
    return {align_up(begin, kPageBytes), align_down(end, kPageBytes)};
  }
  constexpr bool operator==(const Range&) const = default;
};

}  // namespace g1gc
