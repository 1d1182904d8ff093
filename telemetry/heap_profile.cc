#include "telemetry/heap_profile.h"

#include <fcntl.h>

#include "base/proc.h"
#include "base/service_thread.h"
#include "base/syscall.h"
#include "telemetry/output_file.h"
#include "telemetry/profile.h"

// Never called. Its name stands in profiles.
extern "C" [[gnu::used]] void g1gc_leaked() { __builtin_trap(); }

namespace g1gc::telemetry {
namespace {

void write_amounts(Document& document, Amount in_use, Amount allocated) {
  document << in_use.whole_blocks() << ": " << in_use.whole_bytes() << " ["
           << allocated.whole_blocks() << ": " << allocated.whole_bytes() << "] @";
}

void write_stack(Document& document, std::span<const uintptr_t> stack) {
  for (const uintptr_t address : stack) document << " 0x" << Hex{address};
  if (stack.empty()) document << " 0x0";
}

}  // namespace

void write_heap_profile(Document& document) {
  Document entries;
  Amount in_use;
  Amount allocated;
  for_each_site([&](const Site& site) {
    in_use += site.live;
    in_use += site.leaked;
    allocated += site.allocated;
    write_amounts(entries, site.live, site.allocated);
    write_stack(entries, site.stack);
    entries << '\n';
    if (site.leaked.blocks == 0) return;
    write_amounts(entries, site.leaked, {});
    write_stack(entries, site.stack);
    // Readers take it for a return address, and look one byte before it.
    entries << " 0x" << Hex{reinterpret_cast<uintptr_t>(&g1gc_leaked) + 1} << '\n';
  });
  write_amounts(document << "heap profile: ", in_use, allocated);
  document << " heapprofile\n" << entries.view() << "\nMAPPED_LIBRARIES:\n";
  for_each_file_mapping([&](std::string_view line) { document << line << '\n'; });
}

void for_each_file_mapping(FunctionRef<void(std::string_view)> visit) {
  with_spare_descriptors([&] {
    // Only the collector's threads still have /proc after a chroot.
    const long maps =
        ServiceThread::is_current()
            ? proc::open("thread-self/maps")
            : sys::call(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0) return maps;
    proc::for_each_line(static_cast<int>(maps), [&](std::string_view line) {
      if (line.find(" /") != std::string_view::npos) visit(line);
    });
    return sys::call(SYS_close, maps);
  });
}

}  // namespace g1gc::telemetry
