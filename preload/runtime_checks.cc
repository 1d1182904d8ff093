// The failure hooks that libstdc++'s headers and the compiler refer to. The library links no C++
// runtime, so it has its own, which are not exported.
#include <bits/functexcept.h>

#include "base/check.h"

void std::__throw_out_of_range_fmt(const char* message, ...) { g1gc::die(message); }

extern "C" void __cxa_pure_virtual() { g1gc::die("pure virtual call"); }
