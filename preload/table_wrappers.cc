// A wrapper for each libc function of call_table.inc. One signature serves them all, since this ABI
// passes six integers or pointers in the same registers whatever their types.
#include "preload/call_table.h"
#include "preload/next.h"

namespace g1gc::preload::table {
namespace {

template <SymbolName kName, Care kCare, class... Words>
G1GC_ALWAYS_INLINE long wrap(Words... words) {
  void* function = next<kName>();
  if (kCare.is_only_for_buffers() && buffers_are_untracked.load(std::memory_order_relaxed)) {
    return reinterpret_cast<AnyFunction>(function)(words...);
  }
  Arguments arguments{words...};
  return call_with_care(kCare, function, arguments);
}

}  // namespace

#define G1GC_DEFINE(care, name)                                                \
  G1GC_EXPORT long wrap_##name(long, long, long, long, long, long) asm(#name); \
  long wrap_##name(long a, long b, long c, long d, long e, long f) {           \
    return wrap<#name, care>(a, b, c, d, e, f);                                \
  }
#define G1GC_LIBC(...) G1GC_FOR_EACH(G1GC_DEFINE, __VA_ARGS__)
#define G1GC_KERNEL(...)
#include "preload/call_table.inc"

}  // namespace g1gc::preload::table
