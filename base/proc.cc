#include "base/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/kept_descriptor.h"
#include "base/parse.h"
#include "base/range.h"
#include "base/syscall.h"

namespace g1gc::proc {
namespace {

// An empty directory of that name must not be kept, for /proc may yet be mounted on it.
long open_root() {
  return sys::call(SYS_openat, AT_FDCWD, "/proc/self/..", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

constinit KeptDescriptor root{open_root};

// As for_next_numbers, from where the directory stands.
long read_numbers(int directory, size_t buffer_bytes, FunctionRef<void(int)> visit) {
  alignas(dirent64) std::array<char, 4 * kPageBytes> buffer;
  const long bytes =
      sys::call(SYS_getdents64, directory, buffer.data(), std::min(buffer_bytes, buffer.size()));
  long position = bytes;
  for (long offset = 0; offset < bytes;) {
    const auto& entry = *reinterpret_cast<const dirent64*>(&buffer[offset]);
    if (const auto number = parse_unsigned(entry.d_name)) visit(static_cast<int>(*number));
    offset += entry.d_reclen;
    position = entry.d_off;
  }
  return position;
}

}  // namespace

long open(const char* path) {
  const int directory = root.get();
  return directory < 0 ? directory : sys::call(SYS_openat, directory, path, O_RDONLY | O_CLOEXEC);
}

long for_next_numbers(int directory, long position, size_t buffer_bytes,
                      FunctionRef<void(int)> visit) {
  const long result = sys::call(SYS_lseek, directory, position, SEEK_SET);
  return result < 0 ? result : read_numbers(directory, buffer_bytes, visit);
}

bool for_each_number(int directory, FunctionRef<void(int)> visit) {
  long position = for_next_numbers(directory, 0, SIZE_MAX, visit);
  while (position > 0) position = read_numbers(directory, SIZE_MAX, visit);
  return position == 0;
}

long stat(const char* path, struct stat& status) {
  return sys::call(SYS_newfstatat, root.get(), path, &status, 0);
}

bool for_each_line(int descriptor, FunctionRef<void(std::string_view)> visit) {
  std::array<char, kPageBytes> buffer;
  std::array<char, kKiB> line;
  size_t length = 0;
  for (long offset = 0;;) {
    const long bytes = sys::call(SYS_pread64, descriptor, buffer.data(), buffer.size(), offset);
    if (bytes <= 0) return bytes == 0;
    offset += bytes;
    for (std::string_view rest(buffer.data(), bytes); !rest.empty();) {
      const size_t end = std::min(rest.find('\n'), rest.size());
      const size_t kept = std::min(end, line.size() - length);
      std::copy_n(rest.begin(), kept, line.begin() + length);
      length += kept;
      if (end == rest.size()) break;
      visit({line.data(), length});
      length = 0;
      rest.remove_prefix(end + 1);
    }
  }
}

bool for_each_line(const char* path, FunctionRef<void(std::string_view)> visit) {
  const long descriptor = open(path);
  if (descriptor < 0) return false;
  const bool complete = for_each_line(static_cast<int>(descriptor), visit);
  sys::call(SYS_close, descriptor);
  return complete;
}

std::string_view take_field(std::string_view& text, char separator) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return take_until(text, separator);
}

unsigned long take_number(std::string_view& text, int base, char separator) {
  const std::string_view field = take_field(text, separator);
  unsigned long number = 0;
  std::from_chars(field.begin(), field.end(), number, base);
  return number;
}

}  // namespace g1gc::proc
