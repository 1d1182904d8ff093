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

bool map_at(Range pages, Sharing sharing) {
  const int flags = MAP_ANONYMOUS | MAP_FIXED_NOREPLACE |
                    (sharing == Sharing::kShared ? MAP_SHARED : MAP_PRIVATE);
  return pages.end <= address_map::kOurs.end &&
         !sys::failed(
             sys::call(SYS_mmap, pages.begin, pages.bytes(), PROT_READ | PROT_WRITE, flags, -1, 0));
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
