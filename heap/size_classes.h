// The sizes that blocks come in. A block is at least one byte larger than its request, so a pointer
// one past the end lies inside it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/range.h"

namespace g1gc::heap {

inline constexpr size_t kGranuleBytes = 16;
inline constexpr size_t kUnitBytes = 64 * kKiB;  // Spans are made of whole units.
inline constexpr size_t kMaxClassBytes = 256 * kKiB;
inline constexpr size_t kClassCount = 86;

struct SizeClass {
  uint32_t block_bytes = 0;
  uint16_t span_units = 0;
  uint16_t span_blocks = 0;
  uint16_t cache_slots = 0;  // How many a thread may keep at hand.
};

constexpr SizeClass make_size_class(size_t block_bytes) {
  size_t units = 1;
  while (units * kUnitBytes / block_bytes < 2 ||
         units * kUnitBytes % block_bytes > units * kUnitBytes / 16) {
    ++units;
  }
  return {static_cast<uint32_t>(block_bytes), static_cast<uint16_t>(units),
          static_cast<uint16_t>(units * kUnitBytes / block_bytes),
          static_cast<uint16_t>(std::clamp<size_t>(32 * kKiB / block_bytes, 1, 512))};
}

// Even steps within each doubling, and one class just above each power of two, which is where
// requests for a power of two land.
inline constexpr auto kSizeClasses = [] {
  std::array<SizeClass, kClassCount> classes{};
  size_t count = 0;
  for (size_t bytes = kGranuleBytes; bytes <= 256; bytes += kGranuleBytes) {
    classes[count++] = make_size_class(bytes);
  }
  for (size_t power = 256; power < kMaxClassBytes; power *= 2) {
    classes[count++] = make_size_class(power + std::max(kGranuleBytes, power / 32));
    const size_t step = power / (power < 8 * kKiB ? 8 : 4);
    for (size_t bytes = power + step; bytes <= 2 * power; bytes += step) {
      classes[count++] = make_size_class(bytes);
    }
  }
  return classes;
}();
static_assert(kSizeClasses.back().block_bytes == kMaxClassBytes);

constexpr size_t search_class(size_t request) {
  return std::ranges::upper_bound(kSizeClasses, request, {}, &SizeClass::block_bytes) -
         kSizeClasses.begin();
}

inline constexpr size_t kLookupBytes = 40 * kKiB;

inline constexpr auto kClassByGranule = [] {
  std::array<uint8_t, kLookupBytes / kGranuleBytes> table{};
  for (size_t granule = 0; granule < table.size(); ++granule) {
    table[granule] = static_cast<uint8_t>(search_class(granule * kGranuleBytes));
  }
  return table;
}();

// `request` is below kMaxClassBytes.
constexpr size_t class_for(size_t request) {
  return request < kLookupBytes ? kClassByGranule[request / kGranuleBytes] : search_class(request);
}

// Spans start on unit boundaries, so blocks are aligned to whatever divides their size.
constexpr size_t aligned_class_for(size_t request, size_t alignment) {
  size_t size_class = class_for(request | (alignment - 1));
  while ((kSizeClasses[size_class].block_bytes & (alignment - 1)) != 0) ++size_class;
  return size_class;
}

// Whether a block that is resized stays in its slot.
constexpr bool suits_slot(size_t request, size_t block_bytes) {
  return request < block_bytes && (request >= block_bytes / 2 || block_bytes <= 4 * kGranuleBytes);
}

// Blocks that are never scanned have spans of their own, so each class has two bins.
enum class Contents : uint8_t { kScanned, kUnscanned };

inline constexpr size_t kBinCount = 2 * kClassCount;

constexpr size_t bin_for(size_t size_class, Contents contents) {
  return size_class + (contents == Contents::kUnscanned ? kClassCount : 0);
}
constexpr const SizeClass& class_of_bin(size_t bin) {
  return kSizeClasses[bin < kClassCount ? bin : bin - kClassCount];
}

}  // namespace g1gc::heap
