// Raw system calls. They leave errno alone, are no cancellation points, and bypass whatever the
// program or another preload has wrapped. Failure is a negative errno value.
#pragma once

#include <sys/syscall.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace g1gc::sys {

inline constexpr size_t kCallNumbers = 512;

// Per call number: zero, or the errno that call() returns instead of entering the kernel. This
// keeps us within a seccomp filter, and is how tests inject faults.
inline constinit std::array<std::atomic<uint8_t>, kCallNumbers> refusals{};

inline void refuse(long number, int error) { refusals[number] = static_cast<uint8_t>(error); }
inline bool refused(long number) { return refusals[number].load(std::memory_order_relaxed) != 0; }

constexpr bool failed(long result) { return result < 0 && result > -4096; }

template <class T>
long to_word(T value) {
  if constexpr (std::is_null_pointer_v<T>) {
    return 0;
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

// A call made on the program's behalf, which its own filter judges.
template <class... Arguments>
long call_unchecked(long number, Arguments... arguments) {
  const std::array<long, 6> words{to_word(arguments)...};
  const auto [first, second, third, word4, word5, word6] = words;
  // No function call may come between these and the instruction.
  register long fourth asm("r10") = word4;
  register long fifth asm("r8") = word5;
  register long sixth asm("r9") = word6;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(first), "S"(second), "d"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

// A call made on the library's own account.
template <class... Arguments>
long call(long number, Arguments... arguments) {
  if (const int error = refusals[number].load(std::memory_order_relaxed)) return -error;
  return call_unchecked(number, arguments...);
}

}  // namespace g1gc::sys
