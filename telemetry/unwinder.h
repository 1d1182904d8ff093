// Call stacks, taken by libunwind.
//
// It is loaded only for profiling, and with RTLD_LOCAL, so that its _Unwind_* functions never
// stand in for those that the program's exceptions and cancellations use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace g1gc::telemetry {

inline constexpr size_t kMaxFrames = 64;

// From the ELF constructor, since malloc may be called where dlopen may not. Says so if it fails.
void load_unwinder();

// The return addresses from the caller of the library outward. Empty until the unwinder is loaded.
// Takes none of the loader's locks, opens no descriptor and leaves errno alone.
std::span<const uintptr_t> capture_stack(std::span<uintptr_t, kMaxFrames> buffer);

// After dlclose, when other code may come to the addresses that the unwinder remembers.
void note_unloaded_code();

}  // namespace g1gc::telemetry
