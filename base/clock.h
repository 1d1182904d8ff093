// Time, read without libc, whose clock functions another preload may wrap.
#pragma once

#include <cstdint>
#include <ctime>

namespace g1gc {

inline constexpr int64_t kNsPerUs = 1'000;
inline constexpr int64_t kNsPerMs = 1'000'000;
inline constexpr int64_t kNsPerSecond = 1'000'000'000;

constexpr int64_t to_ns(const timespec& time) { return time.tv_sec * kNsPerSecond + time.tv_nsec; }
constexpr timespec to_timespec(int64_t ns) { return {ns / kNsPerSecond, ns % kNsPerSecond}; }
constexpr double to_ms(int64_t ns) { return static_cast<double>(ns) / kNsPerMs; }

int64_t now_ns(clockid_t clock = CLOCK_MONOTONIC);

}  // namespace g1gc
