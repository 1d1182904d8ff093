#include "base/own_memory.h"

#include <sys/mman.h>

#include <atomic>
#include <cstring>

#include "base/address_map.h"
#include "base/syscall.h"

namespace g1gc::own_memory {
namespace {

constinit std::atomic<uintptr_t> next_address{address_map::kGeneral.begin};

}  // namespace

uintptr_t claim_addresses(size_t bytes, size_t alignment) {
  const size_t padded = align_up(bytes, kPageBytes) + alignment - kPageBytes;
  return align_up(next_address.fetch_add(padded), alignment);
}

// The kernel takes the hint if the place is vacant. Seccomp filters may not know
// MAP_FIXED_NOREPLACE.
bool map_at(Range pages, Sharing sharing) {
  if (pages.end > address_map::kOurs.end) return false;
  const int flags = MAP_ANONYMOUS | (sharing == Sharing::kShared ? MAP_SHARED : MAP_PRIVATE);
  const long address =
      sys::call(SYS_mmap, pages.begin, pages.bytes(), PROT_READ | PROT_WRITE, flags, -1, 0);
  if (static_cast<uintptr_t>(address) == pages.begin) return true;
  if (!sys::failed(address)) sys::call(SYS_munmap, address, pages.bytes());
  return false;
}

void* map(size_t bytes, Sharing sharing) {
  const uintptr_t address = claim_addresses(bytes);
  return map_at({address, address + bytes}, sharing) ? pointer_to(address) : nullptr;
}

void unmap(void* memory, size_t bytes) {
  if (memory != nullptr) sys::call(SYS_munmap, memory, bytes);
}

void* grow(void* memory, size_t old_bytes, size_t new_bytes) {
  void* larger = map(new_bytes);
  if (larger != nullptr && memory != nullptr) {
    std::memcpy(larger, memory, old_bytes);
    unmap(memory, old_bytes);
  }
  return larger;
}

}  // namespace g1gc::own_memory
