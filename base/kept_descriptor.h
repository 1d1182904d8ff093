// A descriptor that the collector's threads open once and keep, so that it goes on working after
// the program has lost the right to open it. It is forgotten along with their descriptor table,
// when they end or the process forks.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/function_ref.h"
#include "base/service_thread.h"
#include "base/syscall.h"

namespace g1gc {

class KeptDescriptor {
 public:
  // `open` returns a descriptor or a negative errno value.
  explicit constexpr KeptDescriptor(long (*open)() = nullptr) : open_(open) {}

  // Negative if it cannot be opened now.
  int get() {
    return get([this] { return open_(); });
  }

  // For one that was made with no function of its own.
  int get(FunctionRef<long()> open) {
    Entry entry = entry_.load();
    if (is_valid(entry)) return entry.number;
    const Entry opened{static_cast<int>(open()), ServiceThread::descriptor_table()};
    if (opened.number < 0 || entry_.compare_exchange_strong(entry, opened)) return opened.number;
    sys::call(SYS_close, opened.number);
    return entry.number;
  }

  bool is_open() const { return is_valid(entry_.load()); }

  void close() {
    const Entry entry = entry_.exchange({});
    if (is_valid(entry)) sys::call(SYS_close, entry.number);
  }

 private:
  struct alignas(8) Entry {
    int number = -1;
    uint32_t table = 0;
  };

  static bool is_valid(Entry entry) {
    return entry.number >= 0 && entry.table == ServiceThread::descriptor_table();
  }

  long (*open_)();
  std::atomic<Entry> entry_{Entry{}};
};

}  // namespace g1gc
