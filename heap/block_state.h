// Each block has one byte of state, kept apart from it. Bytes need no atomic instruction where
// bits would, and nothing that the program writes can reach them.
//
//   7      6        5..2   1         0
//   live   marked   age    flagged   annotated     a block of the program's
//   0      0        one of the vacant codes        any other slot
#pragma once

#include <emmintrin.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace g1gc::heap {

using State = uint8_t;

namespace state {

inline constexpr State kFree = 0;
inline constexpr State kStale = 1;      // Free, and may hold the pointers of dead blocks.
inline constexpr State kReclaimed = 2;  // Likewise, and the program never freed it.
inline constexpr State kCached = 4;     // In a thread's cache. No collection touches it.
inline constexpr State kPadding = 8;    // Beyond the span's last block.

inline constexpr State kAnnotated = 0x01;  // Its death is reported.
inline constexpr State kFlagged = 0x02;    // Found unreachable and left in place.
inline constexpr State kNotes = kAnnotated | kFlagged;
inline constexpr State kAgeStep = 0x04;
inline constexpr State kAgeMask = 0x3c;  // All set: tenured.
inline constexpr State kMarked = 0x40;   // Only ever set within a pause.
inline constexpr State kLive = 0x80;

inline constexpr State kEden = kLive;
inline constexpr State kTenured = kLive | kAgeMask;
inline constexpr unsigned kTenuredAge = kAgeMask / kAgeStep;

constexpr bool is_live(State state) { return (state & kLive) != 0; }
constexpr bool is_aged(State state) { return (state & kAgeMask) != 0; }
constexpr bool is_tenured(State state) { return (state & kTenured) == kTenured; }
constexpr bool is_young(State state) { return is_live(state) && !is_tenured(state); }

inline State load(const State* state) { return __atomic_load_n(state, __ATOMIC_RELAXED); }
// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it
inline void store(State* state, State value) { __atomic_store_n(state, value, __ATOMIC_RELAXED); }

inline bool replace(State* state, State expected, State desired) {
  return std::atomic_ref(*state).compare_exchange_strong(expected, desired);
}

// One instruction, so that no pause can come between the test and the store, but without the cost
// of a bus lock. For a byte that no other running thread changes.
inline bool replace_between_pauses(State* state, State expected,
                                   State desired) {  // NOLINT: as above
  bool replaced = false;
  asm volatile("cmpxchgb %[desired], %[state]"
               : [state] "+m"(*state), "+a"(expected), "=@ccz"(replaced)
               : [desired] "q"(desired)
               : "memory");
  return replaced;
}

}  // namespace state

// Sixteen neighbouring states. Comparisons give a group whose lanes are all ones or zero.
using StateGroup = uint8_t __attribute__((vector_size(16)));
inline constexpr size_t kGroupStates = sizeof(StateGroup);

inline StateGroup load_group(const State* states) {
  StateGroup group;
  std::memcpy(&group, states, sizeof group);
  return group;
}

inline void store_group(State* states, StateGroup group) {
  std::memcpy(states, &group, sizeof group);
}

// Lanes whose bits under `mask` equal `value`.
inline StateGroup matching(StateGroup group, uint8_t mask, uint8_t value) {
  return reinterpret_cast<StateGroup>((group & mask) == value);
}

inline StateGroup select(StateGroup lanes, StateGroup chosen, StateGroup otherwise) {
  return (lanes & chosen) | (~lanes & otherwise);
}

inline StateGroup repeated(State state) { return StateGroup{} + state; }

inline unsigned lane_bits(StateGroup lanes) {
  return _mm_movemask_epi8(reinterpret_cast<__m128i>(lanes));
}

template <class Visit>
void for_each_bit(uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<size_t>(__builtin_ctzll(bits)));
}

// Sums set lanes over many groups.
class LaneCount {
 public:
  void add(StateGroup lanes) {
    sums_ += _mm_sad_epu8(reinterpret_cast<__m128i>(lanes & 1), _mm_setzero_si128());
  }
  size_t total() const { return sums_[0] + sums_[1]; }

 private:
  __m128i sums_{};
};

}  // namespace g1gc::heap
