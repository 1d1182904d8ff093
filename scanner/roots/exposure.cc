#include "scanner/roots/exposure.h"

#include <sys/mman.h>

#include "base/check.h"
#include "base/page_vector.h"
#include "base/syscall.h"
#include "scanner/roots/mappings.h"

namespace g1gc::scanner::exposure {
namespace {

using mappings::Mapping;

constinit PageVector<Mapping> originals;

bool protect(Range pages, int protection) {
  return sys::call(SYS_mprotect, pages.begin, pages.bytes(), protection) == 0;
}

}  // namespace

bool expose(Range range, RangeSet& exposed) {
  // All are listed before any is changed, which may merge it with its neighbours.
  const size_t first = originals.size();
  bool complete = true;
  complete &= mappings::for_each(range, mappings::Only::kAny, [&](const Mapping& mapping) {
    if ((mapping.protection & (PROT_READ | PROT_WRITE)) != 0) return;
    if (!exposed.contains(mapping.range.begin)) complete &= originals.push_back(mapping);
  });
  for (size_t index = first; index < originals.size(); ++index) {
    const Mapping& mapping = originals[index];
    if (!exposed.add(mapping.range) || !protect(mapping.range, mapping.protection | PROT_READ)) {
      originals.truncate(index);
      return false;
    }
  }
  return complete;
}

void restore_all() {
  for (const Mapping& mapping : originals) {
    if (!protect(mapping.range, mapping.protection)) {
      print_diagnostic("cannot restore the protection of pages that were read for pointers");
    }
  }
  originals.clear();
}

}  // namespace g1gc::scanner::exposure
