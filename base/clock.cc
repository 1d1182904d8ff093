#include "base/clock.h"

#include <atomic>

#include "base/elf_symbol.h"
#include "base/range.h"
#include "base/syscall.h"

namespace g1gc {
namespace {

using ReadClock = int (*)(clockid_t, timespec*);

int read_by_system_call(clockid_t clock, timespec* time) {
  return static_cast<int>(sys::call(SYS_clock_gettime, clock, time));
}

// The loader lists the vDSO right after the program.
ReadClock find_reader() {
  const link_map* vdso = _r_debug.r_map != nullptr ? _r_debug.r_map->l_next : nullptr;
  const Elf64_Sym* symbol = vdso != nullptr ? find_symbol(*vdso, "__vdso_clock_gettime") : nullptr;
  if (symbol == nullptr) return read_by_system_call;
  return reinterpret_cast<ReadClock>(pointer_to(vdso->l_addr + symbol->st_value));
}

constinit std::atomic<ReadClock> reader{nullptr};

}  // namespace

int64_t now_ns(clockid_t clock) {
  ReadClock read = reader.load(std::memory_order_relaxed);
  if (read == nullptr) reader = read = find_reader();
  timespec time{};
  read(clock, &time);
  return to_ns(time);
}

}  // namespace g1gc
