// One system call of the program, and the care that each family of them needs.
#pragma once

#include <sys/uio.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <optional>
#include <span>

#include "base/compiler.h"
#include "base/function_ref.h"
#include "base/no_stop.h"
#include "base/range.h"
#include "scanner/signal_actions.h"

namespace g1gc::preload {

struct Call {
  using Arguments = std::array<long, 6>;

  // The result is the kernel's: a negative errno value on failure.
  long perform() const { return route(arguments); }

  // The upper half of a register that holds an int is undefined.
  int integer(size_t position) const { return static_cast<int>(arguments[position]); }
  uintptr_t word(size_t position) const { return arguments[position]; }
  template <class T>
  T* pointer(size_t position) const {
    return pointer_to<T>(arguments[position]);
  }

  long number;
  Arguments arguments;
  FunctionRef<long(const Arguments&)> route;  // Through libc, or straight to the kernel.
};

// Each returns nothing for a call of another family.
std::optional<long> make_memory_call(const Call& call);
std::optional<long> make_lending_call(const Call& call);
std::optional<long> make_privilege_call(const Call& call);
std::optional<long> make_fork_call(const Call& call);

long make_exec_call(const Call& call);

// The kernel will write to these buffers past the page tables, where no barrier sees it.
void note_pinned(std::span<const iovec> buffers);

// Queues in the program's own memory cannot be told from its other data.
void check_ring_flags(uint32_t setup_flags);

// The child of a vfork has no collector, and a handler that has interrupted the allocator must not
// wait for it.
inline bool can_reach_collector() { return !scanner::in_vfork_child && !NoStop::active(); }

inline long from_libc(long result) { return result == -1 ? -errno : result; }

}  // namespace g1gc::preload

// Exports a function whose result is an expression of `arguments`. Six words cover every signature,
// the variadic ones too.
#define G1GC_DEFINE_WITH_WORDS(name, result)                                                   \
  G1GC_EXPORT long wrap_##name(long, long, long, long, long, long) asm(#name);                 \
  long wrap_##name(long first, long second, long third, long fourth, long fifth, long sixth) { \
    const Call::Arguments arguments{first, second, third, fourth, fifth, sixth};               \
    return result;                                                                             \
  }
