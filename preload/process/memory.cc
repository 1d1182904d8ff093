// The program's own changes to its mappings.
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "base/address_map.h"
#include "base/options.h"
#include "base/syscall.h"
#include "collectors/control.h"
#include "heap/heap.h"
#include "preload/process/call.h"
#include "preload/process_calls.h"
#include "scanner/roots/clean_files.h"
#include "scanner/roots/io_uring.h"
#include "scanner/roots/notes.h"
#include "scanner/roots/tracking.h"

namespace g1gc::preload {
namespace {

constexpr int kInstallGuard = 102;  // Older headers lack MADV_GUARD_INSTALL.

Range pages_at(uintptr_t address, size_t bytes) {
  return Range{address, address + bytes}.pages_touched();
}

void note_if_in_heap(Range pages) {
  if (!pages.overlaps(address_map::kHeap) || !can_reach_collector()) return;
  const Range in_heap = pages.clipped_to(heap::extent());
  if (!in_heap.empty()) collectors::note_custom_pages(in_heap);
}

// The program insists on these addresses.
void note_placement(Range pages) {
  if (!pages.overlaps(address_map::kOurs)) return;
  note_if_in_heap(pages);
  scanner::notes::shared_heap.add(pages.clipped_to(address_map::kHeap));
  if (pages.clipped_to(heap::extent()) != pages && can_reach_collector()) {
    collectors::stop_reclaiming("the program maps memory at addresses that the collector uses");
  }
}

long map(Call call) {
  const Range pages = pages_at(call.word(0), call.word(1));
  const int flags = call.integer(3);
  if (pages.overlaps(address_map::kOurs)) {
    if ((flags & MAP_FIXED_NOREPLACE) != 0) return -EEXIST;
    if ((flags & MAP_FIXED) == 0) call.arguments[0] = 0;
    if ((flags & MAP_FIXED) != 0) note_placement(pages);
  }
  if ((flags & MAP_FIXED) != 0 && (call.integer(2) & PROT_READ) == 0) {
    scanner::notes::unreadable_heap.add(pages.clipped_to(address_map::kHeap));
  }
  const long result = call.perform();
  if (sys::failed(result)) return result;
  // The kernel comes down to our addresses only once some 80 TiB are taken.
  if ((flags & MAP_FIXED) == 0) note_placement(pages_at(result, call.word(1)));
  if ((flags & MAP_SHARED) != 0) {
    scanner::io_uring::note_mapping(call.integer(4), call.word(5), result);
  }
  return result;
}

long remap(const Call& call) {
  const Range pages = pages_at(call.word(0), call.word(1));
  note_if_in_heap(pages);
  if ((call.integer(3) & MREMAP_FIXED) != 0) note_placement(pages_at(call.word(4), call.word(2)));
  long result = call.perform();
  // Tracking can keep apart mappings that would have merged, and mremap takes only one.
  if (result == -EFAULT && scanner::tracking::covers_any(pages) && can_reach_collector()) {
    const collectors::Quiescence quiet;
    quiet.on_each_thread([] { scanner::tracking::end(); });
    result = call.perform();
  }
  if (!sys::failed(result) && scanner::notes::not_inherited.get().overlaps(pages)) {
    scanner::notes::not_inherited.add(pages_at(result, call.word(2)));
  }
  return result;
}

long protect(const Call& call) {
  const Range pages = pages_at(call.word(0), call.word(1));
  note_if_in_heap(pages);
  const NoStop together;
  scanner::clean_files::note_protection_change(pages);
  if ((call.integer(2) & (PROT_READ | PROT_WRITE)) == 0) {
    scanner::notes::unreadable_heap.add(pages.clipped_to(address_map::kHeap));
    scanner::tracking::distrust(pages);
  }
  return call.perform();
}

void note_advice(Range pages, int advice) {
  switch (advice) {
    case MADV_DONTFORK:
    case MADV_WIPEONFORK:
      if (!address_map::kHeap.contains(pages.begin)) scanner::notes::not_inherited.add(pages);
      [[fallthrough]];
    case MADV_DONTDUMP:
    case kInstallGuard:
      return note_if_in_heap(pages);
    case MADV_DONTNEED:
    case MADV_FREE:
      // Zeros hide no pointer, but merged pages would not turn to zeros, and the verifier would
      // miss a write.
      if (options().compact || options().verify) note_if_in_heap(pages);
      return;
    default:
      return;
  }
}

}  // namespace

void note_userfaultfd_request(uint32_t request, uintptr_t argument) {
  if (request != UFFDIO_REGISTER || argument == 0 || !can_reach_collector()) return;
  const uffdio_range& range = pointer_to<uffdio_register>(argument)->range;
  // A scan would wait for the program's handler, which is stopped.
  if (pages_at(range.start, range.len).overlaps(address_map::kHeap)) {
    collectors::stop_reclaiming("the program handles the page faults of its heap blocks");
  }
  // A mapping can have only one userfaultfd. Ours end with our threads.
  if (sys::refused(SYS_userfaultfd)) return;
  const collectors::Quiescence quiet;
  sys::refuse(SYS_userfaultfd, EBUSY);
  quiet.retire_threads();
}

void note_pinned(std::span<const iovec> buffers) {
  if (buffers.data() == nullptr) return;
  for (const iovec& buffer : buffers) {
    const Range pages = pages_at(address_of(buffer.iov_base), buffer.iov_len);
    note_if_in_heap(pages);
    if (!address_map::kHeap.contains(pages.begin)) scanner::tracking::forbid();
  }
}

std::optional<long> make_memory_call(const Call& call) {
  const Range pages = pages_at(call.word(0), call.word(1));
  switch (call.number) {
    case SYS_mmap:
      return map(call);
    case SYS_mremap:
      return remap(call);
    case SYS_mprotect:
    case SYS_pkey_mprotect:
      return protect(call);
    case SYS_madvise:
      note_advice(pages, call.integer(2));
      break;
    case SYS_munmap:
    case SYS_mlock:
    case SYS_mlock2:
      note_if_in_heap(pages);
      break;
    case SYS_shmat:
      if (!address_map::kOurs.contains(call.word(1))) break;
      if ((call.integer(2) & SHM_REMAP) == 0) return -EINVAL;
      if (can_reach_collector())
        collectors::stop_reclaiming("the program attaches shared memory over its heap");
      break;
    default:
      return std::nullopt;
  }
  return call.perform();
}

}  // namespace g1gc::preload
