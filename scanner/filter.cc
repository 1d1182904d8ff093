// Byte 5 of every heap address is the same, so a vector compare of bytes finds the few places where
// a pointer may lie. Highway compiles this file once for each instruction set.
#include "scanner/filter.h"

#include <array>
#include <cstring>

#include "base/address_map.h"
#include "heap/tables.h"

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
constexpr size_t kStep = kFilterReadBytes - sizeof(uintptr_t);  // Words that start in one read.
constexpr size_t kRangesAhead = 12;
constexpr size_t kBytesAhead = 1024;

// Bit n is set if the word at `address + n` has the signature, whatever its bit 47.
HWY_INLINE uint64_t signature_bits(uintptr_t address) {
  const hn::CappedTag<uint8_t, kFilterReadBytes> tag;
  uint64_t bits = 0;
  for (size_t lane = 0; lane < kFilterReadBytes; lane += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, pointer_to<const uint8_t>(address + lane));
    const auto equal =
        hn::Eq(hn::And(bytes, hn::Set(tag, 0x7f)), hn::Set(tag, address_map::kHeapSignature));
    uint64_t part = 0;
    hn::StoreMaskBits(tag, equal, reinterpret_cast<uint8_t*>(&part));
    bits |= part << lane;
  }
  return bits >> kSignatureOffset;
}

struct Sieve {
  uintptr_t heap_begin;
  size_t heap_bytes;
  Candidate* out;

  HWY_INLINE void offer(uint64_t word, Range source) {
    const uintptr_t address = word & Candidate::kAddressMask;
    out->word = word;
    out += static_cast<size_t>(address - heap_begin < heap_bytes) &
           static_cast<size_t>(address - source.begin >= source.bytes());
  }

  HWY_INLINE void take(uintptr_t address, uint64_t bits, Range source) {
    for (; bits != 0; bits &= bits - 1) {
      uint64_t word = 0;
      std::memcpy(&word, pointer_to(address + __builtin_ctzll(bits)), sizeof word);
      offer(word, source);
      // Blocks start at multiples of 16.
      if (HWY_UNLIKELY((word & 8) != 0) && !source.contains(word & Candidate::kAddressMask)) {
        offer(word + 8, source);
      }
    }
  }

  HWY_INLINE void sift(Range range) {
    if (range.bytes() <= kFilterReadBytes) {
      const uint64_t whole_words = (uint64_t{1} << (range.bytes() - kOverlapBytes)) - 1;
      take(range.begin, signature_bits(range.begin) & whole_words, range);
      return;
    }
    const uintptr_t last = range.end - kFilterReadBytes;
    uintptr_t address = range.begin;
    for (; address < last; address += kStep) {
      __builtin_prefetch(pointer_to(address + kBytesAhead));
      take(address, signature_bits(address) & ((uint64_t{1} << kStep) - 1), range);
    }
    take(address, (signature_bits(last) & ((uint64_t{2} << kStep) - 1)) >> (address - last), range);
  }
};

[[maybe_unused]] Candidate* filter(std::span<const Range> ranges, Candidate* out) {
  Sieve sieve{heap::bounds.begin, heap::heap_bytes(), out};
  for (size_t i = 0; i < ranges.size(); ++i) {
    if (i + kRangesAhead < ranges.size()) {
      __builtin_prefetch(pointer_to(ranges[i + kRangesAhead].begin));
    }
    if (ranges[i].bytes() > kOverlapBytes) sieve.sift(ranges[i]);
  }
  return sieve.out;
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
