// The CPUs on which a thread may run.
#pragma once

#include <sys/types.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/syscall.h"

namespace g1gc {

inline unsigned current_cpu() {
  unsigned cpu = 0;
  sys::call(SYS_getcpu, &cpu, nullptr, nullptr);
  return cpu;
}

class CpuSet {
 public:
  // Empty if the kernel does not tell.
  static CpuSet of_current_thread() {
    CpuSet set;
    sys::call(SYS_sched_getaffinity, 0, sizeof set.words_, set.words_.data());
    return set;
  }

  size_t count() const {
    size_t sum = 0;
    for (const uint64_t word : words_) sum += std::popcount(word);
    return sum;
  }

  void remove(unsigned cpu) { words_[cpu / 64] &= ~(uint64_t{1} << cpu % 64); }

  // The kernel refuses an empty set.
  void confine(pid_t thread) const {
    sys::call(SYS_sched_setaffinity, thread, sizeof words_, words_.data());
  }

 private:
  std::array<uint64_t, 128> words_{};  // The kernel supports at most 8,192.
};

}  // namespace g1gc
