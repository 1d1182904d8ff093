// An asynchronous userfaultfd. The first write to a page that pagemap::scan has armed takes a fault
// that the kernel resolves by itself, and the page then reads as written. For the collector's
// threads.
#pragma once

#include "base/kept_descriptor.h"
#include "base/range.h"

namespace g1gc {

class WriteWatch {
 public:
  // Whether a write is really seen here, found by trying.
  bool works();

  // Takes on those mappings in `pages` that are not yet watched. All their pages read as written.
  bool enroll(Range pages);

  // Lets the mappings go.
  bool withdraw(Range pages);

  bool disarm(Range pages);

  // Lets all mappings go, unless a copy of the process still holds the descriptor.
  void close() { descriptor_.close(); }
  bool is_open() const { return descriptor_.is_open(); }

 private:
  static long open();

  KeptDescriptor descriptor_{open};
};

}  // namespace g1gc
