// A private copy of jemalloc (see cmake/jemalloc.cmake), entered under one lock. That lock keeps
// its holder from being stopped, so no pause or fork meets jemalloc in the middle of a change.
#include "base/metadata.h"

#include <algorithm>
#include <cerrno>

#include "base/jemalloc_host.h"

extern "C" {
void* g1gc_jemalloc_mallocx(size_t bytes, int flags);
void* g1gc_jemalloc_rallocx(void* block, size_t bytes, int flags);
void g1gc_jemalloc_dallocx(void* block, int flags);
}

namespace g1gc::metadata {
namespace {

constexpr int kZeroed = 0x40;  // MALLOCX_ZERO. jemalloc's header would declare malloc too.
constexpr size_t kAlignment = 16;

constinit Lock the_lock{LockRank::kMetadata};

class Entry {
 public:
  ~Entry() {
    forget_jemalloc_thread();
    errno = saved_errno_;
  }

 private:
  Locked locked_{the_lock};
  int saved_errno_ = errno;
};

}  // namespace

void* allocate(size_t bytes) {
  const Entry entry;
  return g1gc_jemalloc_mallocx(std::max(bytes, kAlignment), kZeroed);
}

void* reallocate(void* block, size_t bytes) {
  if (block == nullptr) return allocate(bytes);
  const Entry entry;
  return g1gc_jemalloc_rallocx(block, std::max(bytes, kAlignment), 0);
}

void release(void* block) {
  if (block == nullptr) return;
  const Entry entry;
  g1gc_jemalloc_dallocx(block, 0);
}

Lock& lock() { return the_lock; }

}  // namespace g1gc::metadata
