// Since Linux 6.11 the kernel answers questions about single mappings, so a pause pays only for
// those that it needs. Before that, the whole list is read as text, once a pause.
#include "scanner/roots/mappings.h"

#include <linux/limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <array>
#include <string_view>

#include "base/address_map.h"
#include "base/kept_descriptor.h"
#include "base/page_vector.h"
#include "base/proc.h"
#include "base/syscall.h"

namespace g1gc::scanner::mappings {
namespace {

// /proc/self would turn empty when the main thread exits.
constinit KeptDescriptor maps_file{[] { return proc::open("thread-self/maps"); }};
constinit PageVector<Mapping> table;  // Empty until it is needed.

Backing backing_of(std::string_view name) {
  struct Prefix {
    std::string_view text;
    Backing backing;
  };
  static constexpr std::array<Prefix, 13> kPrefixes{{
      {"/dev/zero", Backing::kMemory},
      {"/dev/shm/", Backing::kMemory},
      {"/dev/hugepages", Backing::kMemory},
      {"/anon_hugepage", Backing::kMemory},
      {"/memfd:", Backing::kMemory},
      {"/SYSV", Backing::kMemory},
      {"anon_inode:[io_uring]", Backing::kIoUring},
      {"/dev/", Backing::kDevice},
      {"/dmabuf:", Backing::kDevice},
      {"/sys/", Backing::kDevice},
      {"/proc/", Backing::kDevice},
      {"/", Backing::kFile},
      {"[", Backing::kMemory},
  }};
  for (const Prefix& prefix : kPrefixes) {
    if (name.starts_with(prefix.text)) return prefix.backing;
  }
  return name.empty() ? Backing::kMemory : Backing::kDevice;  // As in "anon_inode:[perf_event]".
}

// The kernel's struct procmap_query, which older headers lack.
struct QueryArguments {
  uint64_t size = sizeof(QueryArguments);
  uint64_t flags = 0;
  uint64_t address = 0;
  Range range{};
  uint64_t permissions = 0;
  uint64_t page_bytes = 0;
  uint64_t offset = 0;
  uint64_t inode = 0;
  uint64_t device = 0;
  uint32_t name_bytes = 0;
  uint32_t build_id_bytes = 0;
  char* name = nullptr;
  char* build_id = nullptr;
};

// Takes from the front of `range` what it has visited.
bool query_each(Range& range, Only only, FunctionRef<void(const Mapping&)> visit) {
  constexpr uint64_t kShared = 0x08;
  constexpr uint64_t kCoveringOrNext = 0x10;
  constexpr uint64_t kFileBacked = 0x20;
  const uint64_t filter = only == Only::kShared ? kShared : only == Only::kFiles ? kFileBacked : 0;
  std::array<char, PATH_MAX> name;
  while (!range.empty()) {
    QueryArguments query{.flags = kCoveringOrNext | filter,
                         .address = range.begin,
                         .name_bytes = PATH_MAX,
                         .name = name.data()};
    const long result =
        sys::call(SYS_ioctl, maps_file.get(), _IOWR('f', 17, QueryArguments), &query);
    if (result != 0) return result == -ENOENT;
    if (query.range.begin >= range.end) break;
    if (only != Only::kAny && address_map::kOurs.contains(query.range.begin)) {
      range.begin = address_map::kOurs.end;  // Merged spans are many.
      continue;
    }
    visit({.range = query.range,
           .protection = static_cast<int>(query.permissions & (PROT_READ | PROT_WRITE | PROT_EXEC)),
           .shared = (query.permissions & kShared) != 0,
           .backing = backing_of({name.data(), std::max(query.name_bytes, 1U) - 1}),
           .inode = query.inode});
    range.begin = query.range.end;
  }
  return true;
}

// "7f10-7f20 rw-p 00000000 fe:00 1234   /a/name"
Mapping parse_mapping(std::string_view line) {
  Mapping mapping;
  mapping.range.begin = proc::take_number(line, 16, '-');
  mapping.range.end = proc::take_number(line, 16);
  for (const char letter : proc::take_field(line)) {
    if (letter == 'r') mapping.protection |= PROT_READ;
    if (letter == 'w') mapping.protection |= PROT_WRITE;
    if (letter == 'x') mapping.protection |= PROT_EXEC;
    if (letter == 's') mapping.shared = true;
  }
  proc::take_field(line);  // Offset
  proc::take_field(line);  // Device
  mapping.inode = proc::take_number(line);
  mapping.backing = backing_of(proc::take_field(line, '\n'));
  return mapping;
}

// A line of smaps about the last mapping, such as "Swap:   8 kB".
void parse_usage(std::string_view line, Mapping& mapping) {
  const std::string_view key = proc::take_field(line, ':');
  if (key == "Size") mapping.may_have_private_pages = false;
  if (key == "Anonymous" || key == "Swap" || key.ends_with("_Hugetlb")) {
    mapping.may_have_private_pages |= proc::take_number(line) != 0;
  }
}

}  // namespace

bool load_table(int descriptor) {
  table.clear();
  bool stored = true;
  const bool read = proc::for_each_line(descriptor, [&](std::string_view line) {
    if (!line.empty() && (line[0] < 'A' || line[0] > 'Z')) {
      stored &= table.push_back(parse_mapping(line));
    } else if (!table.empty()) {
      parse_usage(line, table.back());
    }
  });
  if (!read || !stored) table.clear();
  return !table.empty();
}

void forget() { table.clear(); }

bool load_usage() {
  const long descriptor = proc::open("thread-self/smaps");
  if (descriptor < 0) return false;
  const bool loaded = load_table(static_cast<int>(descriptor));
  sys::call(SYS_close, descriptor);
  return loaded;
}

bool for_each(Range range, Only only, FunctionRef<void(const Mapping&)> visit) {
  if (table.empty()) {
    if (query_each(range, only, visit)) return true;
    if (table.empty() && !load_table(maps_file.get())) return false;
  }
  const Mapping* mapping = std::partition_point(
      table.begin(), table.end(), [&](const Mapping& one) { return one.range.end <= range.begin; });
  for (; mapping != table.end() && mapping->range.begin < range.end; ++mapping) {
    if (only == Only::kAny || (only == Only::kShared ? mapping->shared : mapping->inode != 0))
      visit(*mapping);
  }
  return true;
}

std::optional<Mapping> containing(uintptr_t address) {
  std::optional<Mapping> found;
  if (!for_each({address, address + 1}, Only::kAny, [&](const Mapping& one) { found = one; })) {
    return std::nullopt;
  }
  return found;
}

void open() { maps_file.get(); }

}  // namespace g1gc::scanner::mappings
