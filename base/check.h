// Assertions. G1GC_CHECK is always on; G1GC_DCHECK only in builds with -DG1GC_CHECKED=ON.
#pragma once

#include <string_view>

namespace g1gc {

#ifdef G1GC_CHECKED
inline constexpr bool kChecked = true;
#else
inline constexpr bool kChecked = false;
#endif

// Prints "g1gc: MESSAGE" on the program's stderr. Safe on any thread, in a pause and under locks.
void print_diagnostic(std::string_view message);

// Prints the message and ends the process with SIGABRT.
[[noreturn]] void die(std::string_view message);

}  // namespace g1gc

#define G1GC_STRINGIFY_(text) #text
#define G1GC_STRINGIFY(text) G1GC_STRINGIFY_(text)
#define G1GC_CHECK(condition) \
  ((condition) ? void()       \
               : ::g1gc::die(__FILE__ ":" G1GC_STRINGIFY(__LINE__) ": check failed: " #condition))
#define G1GC_DCHECK(condition) G1GC_CHECK(!::g1gc::kChecked || (condition))
