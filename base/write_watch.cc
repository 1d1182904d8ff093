#include "base/write_watch.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>

#include "base/own_memory.h"
#include "base/pagemap.h"
#include "base/syscall.h"

namespace g1gc {
namespace {

// Older headers lack these.
constexpr int kUserModeOnly = 1;  // Needs no privilege. The kernel's own writes are still recorded.
constexpr uint64_t kProtectUnpopulated = 1 << 13;
constexpr uint64_t kResolveInKernel = 1 << 15;

uffdio_range to_kernel(Range pages) { return {pages.begin, pages.bytes()}; }

}  // namespace

long WriteWatch::open() {
  const long descriptor = sys::call(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | kUserModeOnly);
  if (descriptor < 0) return descriptor;
  uffdio_api api{.api = UFFD_API, .features = kProtectUnpopulated | kResolveInKernel, .ioctls = 0};
  const long result = sys::call(SYS_ioctl, descriptor, UFFDIO_API, &api);
  if (result == 0) return descriptor;
  sys::call(SYS_close, descriptor);
  return result;
}

bool WriteWatch::works() {
  if (descriptor_.get() < 0) return false;
  auto* page = static_cast<char*>(own_memory::map(kPageBytes));
  if (page == nullptr) return false;
  const Range range = Range::of(page, kPageBytes);
  const auto harvests = [&](bool write) {
    if (write) *static_cast<volatile char*>(page) = 1;
    bool reported = false;
    return pagemap::scan(range, {.with = pagemap::kWritten, .arm = true, .must_be_watched = true},
                         [&](Range) { reported = true; }) &&
           reported == write;
  };
  const bool result = enroll(range) && harvests(true) && harvests(false) && harvests(true);
  own_memory::unmap(page, kPageBytes);
  return result;
}

bool WriteWatch::enroll(Range pages) {
  bool enrolled = true;
  const bool listed =
      pagemap::scan(pages, {.without = pagemap::kWatched, .any_of = 0}, [&](Range part) {
        uffdio_register request{
            .range = to_kernel(part), .mode = UFFDIO_REGISTER_MODE_WP, .ioctls = 0};
        if (sys::call(SYS_ioctl, descriptor_.get(), UFFDIO_REGISTER, &request) != 0) {
          enrolled = false;
        } else if (!disarm(part)) {  // Pages that mremap has moved here may still look armed.
          withdraw(part);
          enrolled = false;
        }
      });
  return listed && enrolled;
}

bool WriteWatch::withdraw(Range pages) {
  const uffdio_range request = to_kernel(pages);
  return sys::call(SYS_ioctl, descriptor_.get(), UFFDIO_UNREGISTER, &request) == 0;
}

bool WriteWatch::disarm(Range pages) {
  const uffdio_writeprotect request{.range = to_kernel(pages),
                                    .mode = UFFDIO_WRITEPROTECT_MODE_DONTWAKE};
  return sys::call(SYS_ioctl, descriptor_.get(), UFFDIO_WRITEPROTECT, &request) == 0;
}

}  // namespace g1gc
