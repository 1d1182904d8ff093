// A wrapper for each libc function of call_table.inc. One signature serves them all, since this ABI
// passes six integers or pointers in the same registers whatever their types.
#include "preload/call_table.h"
#include "preload/next.h"

namespace g1gc::preload::table {
namespace {

template <SymbolName kName, Care kCare, class... Words>
G1GC_ALWAYS_INLINE long wrap(Words... words) {
  void* address = next<kName>();
  const auto function = reinterpret_cast<scanner::PlainCall::Function>(address);
  const bool is_simple =
      !kCare.looks_at_arguments() && buffers_are_untracked.load(std::memory_order_relaxed);
  if (!kCare.blocks && is_simple) return function(words...);
  scanner::PlainCall call{function, {words...}};
  if (!is_simple || !is_in_libc(address)) return call_with_care(kCare, call);
  const long result = scanner::call_blocked(call);
  if (kCare.sends != Sends::kNothing && static_cast<int>(result) > 0) {
    lend_sent(kCare.sends, call.arguments, result);
  }
  return result;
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
