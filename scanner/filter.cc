// Byte 5 of every heap address is the same, so a vector compare of bytes finds the few places where
// a pointer may lie. Highway compiles this file once for each instruction set.
#include "scanner/filter.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/address_map.h"

#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSSE3 | HWY_EMU128 | HWY_SCALAR))
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_TARGET_INCLUDE "scanner/filter.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace g1gc::scanner::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kSignatureOffset = 5;
constexpr size_t kWindowBytes = 64;
constexpr size_t kStep = kWindowBytes - sizeof(uintptr_t);  // Words that start in one window.
constexpr size_t kRangesAhead = 16;
constexpr size_t kBytesAhead = 2048;

// Bit n is set if byte `address + n` is the signature, whatever the tag's bit in it.
template <size_t kBytes>
HWY_INLINE uint64_t signature_bits(uintptr_t address) {
  const hn::CappedTag<uint8_t, kBytes> tag;
  uint64_t bits = 0;
  for (size_t lane = 0; lane < kBytes; lane += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, pointer_to<const uint8_t>(address + lane));
    // Doubling drops the top bit.
    const auto equal = hn::Eq(hn::Add(bytes, bytes), hn::Set(tag, 2 * address_map::kHeapSignature));
    uint64_t part = 0;
    hn::StoreMaskBits(tag, equal, reinterpret_cast<uint8_t*>(&part));
    bits |= part << lane;
  }
  return bits;
}

// Bit n of `starts` stands for the word at `address + n`.
// Long ranges may be pools that are full of pointers to themselves.
template <bool kIsLong>
HWY_INLINE Candidate* take(uintptr_t address, uint64_t starts, Range source, Candidate* out) {
  for (; starts != 0; starts &= starts - 1) {
    uint64_t word = 0;
    std::memcpy(&word, pointer_to(address + __builtin_ctzll(starts)), sizeof word);
    const auto is_inward = [&] {
      return (word & Candidate::kAddressMask) - source.begin < source.bytes();
    };
    if (kIsLong && HWY_UNLIKELY(is_inward())) continue;
    out++->word = word;
    // Blocks start at multiples of 16.
    if (HWY_UNLIKELY((word & 8) != 0) && !is_inward()) out++->word = word + 8;
  }
  return out;
}

// Reads from both ends, so as to touch no cache line that the range does not.
HWY_INLINE Candidate* sift_short(Range range, Range source, Candidate* out) {
  static_assert(kWindowBytes == 2 * kFilterReadBytes);
  uint64_t bits = signature_bits<kFilterReadBytes>(range.begin);
  if (range.bytes() > kFilterReadBytes) {
    bits |= signature_bits<kFilterReadBytes>(range.end - kFilterReadBytes)
            << (range.bytes() - kFilterReadBytes);
  }
  const uint64_t whole_words = (uint64_t{1} << (range.bytes() - kOverlapBytes)) - 1;
  return take<false>(range.begin, bits >> kSignatureOffset & whole_words, source, out);
}

// Copies a run of aligned words that all point to the starts of blocks, as in an array of pointers.
HWY_INLINE bool take_all(uintptr_t address, uint64_t starts, Candidate* out) {
  if (starts != 0x01'0101'0101'0101) return false;
  const hn::CappedTag<uint64_t, kWindowBytes / sizeof(uint64_t)> tag;
  auto bits = hn::Zero(tag);
  for (size_t lane = 0; lane < kWindowBytes / sizeof(uint64_t); lane += hn::Lanes(tag)) {
    const auto words = hn::LoadU(tag, pointer_to<const uint64_t>(address) + lane);
    hn::StoreU(words, tag, &out[lane].word);
    bits = hn::Or(bits, words);
  }
  return hn::AllFalse(tag, hn::TestBit(bits, hn::Set(tag, 8)));
}

HWY_NOINLINE Candidate* sift_long(Range range, Candidate* out) {
  const uintptr_t last = range.end - kWindowBytes;
  uintptr_t address = range.begin;
  for (size_t step = kStep - address % sizeof(uint64_t); address < last;
       address += std::exchange(step, kStep)) {
    __builtin_prefetch(pointer_to(address + kBytesAhead));
    const uint64_t starts =
        signature_bits<kWindowBytes>(address) >> kSignatureOffset & ((uint64_t{1} << step) - 1);
    out = take_all(address, starts, out) ? out + kStep / sizeof(uint64_t)
                                         : take<true>(address, starts, range, out);
  }
  const uint64_t starts = signature_bits<kWindowBytes>(last) >> kSignatureOffset;
  return take<true>(address, (starts & ((uint64_t{2} << kStep) - 1)) >> (address - last), range,
                    out);
}

[[maybe_unused]] Candidate* filter(std::span<const Range> ranges, Candidate* out) {
  const Range* const end = ranges.data() + ranges.size();
  for (const Range* next = ranges.data(); next != end; ++next) {
    if (end - next > static_cast<ptrdiff_t>(kRangesAhead)) {
      __builtin_prefetch(pointer_to(next[kRangesAhead].begin));
    }
    const Range range = *next;
    if (HWY_LIKELY(range.bytes() - sizeof(uintptr_t) <= kStep)) {
      out = sift_short(range, range, out);
    } else if (range.bytes() - kWindowBytes <= kStep) {
      out = sift_short({range.begin, range.begin + kStep + kOverlapBytes}, range, out);
      out = sift_short({range.begin + kStep, range.end}, range, out);
    } else if (range.bytes() > kWindowBytes) {
      out = sift_long(range, out);
    }
  }
  return out;
}

}  // namespace
}  // namespace g1gc::scanner::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace g1gc::scanner {

std::span<const Filter> supported_filters() {
  static constexpr std::array<Filter, 4> kFilters{N_AVX3::filter, N_AVX2::filter, N_SSSE3::filter,
                                                  HWY_STATIC_DISPATCH(filter)};
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
  const bool ssse3 = __builtin_cpu_supports("ssse3");
  return std::span(kFilters).last(1 + int{ssse3} + int{avx2} + int{avx512});
}

}  // namespace g1gc::scanner
#endif
