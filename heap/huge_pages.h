// Which regions are on huge pages, and getting those back after they were split.
#pragma once

#include <cstddef>

#include "base/range.h"
#include "heap/tables.h"

namespace g1gc::heap {

// Advises neighbouring regions with one call. Needs the heap lock.
class PageSizeAdvice {
 public:
  explicit PageSizeAdvice(PageSize size) : size_(size) {}
  ~PageSizeAdvice() { flush(); }
  PageSizeAdvice(const PageSizeAdvice&) = delete;
  PageSizeAdvice& operator=(const PageSizeAdvice&) = delete;

  void add(size_t region);

 private:
  void flush() const;

  PageSize size_;
  Range pending_;
};

// Keeps the kernel from filling discarded pages again to make a huge one. Needs the heap lock.
void keep_small_pages(Range pages);

// The rest are for the collector. A write splits a huge page that the barrier watches or a snapshot
// shares. Small pages slow the program, and make the next snapshot's pause ten times as long.
void note_split(Range pages);
void start_mending();
void stop_mending();

// Mends the next region that may be split. False when there is none.
bool mend_huge_pages_step();

}  // namespace g1gc::heap
