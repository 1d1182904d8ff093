#include "base/line_reader.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/parse.h"
#include "base/range.h"
#include "base/syscall.h"

namespace g1gc {

void for_each_line(const char* path, FunctionRef<void(std::string_view)> visit) {
  const long file = sys::call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  std::array<char, 4 * kKiB> buffer;
  std::string_view rest;
  bool skipping = false;
  long count = 0;
  while ((count = sys::call(SYS_read, file, &buffer[rest.size()], buffer.size() - rest.size())) >
         0) {
    rest = {buffer.data(), rest.size() + count};
    while (rest.find('\n') != std::string_view::npos) {
      const std::string_view line = take_until(rest, '\n');
      if (!std::exchange(skipping, false)) visit(line);
    }
    if (rest.size() == buffer.size()) {
      skipping = true;
      rest = {};
    }
    rest = {buffer.begin(), std::copy(rest.begin(), rest.end(), buffer.begin())};
  }
  if (count == 0 && !skipping && !rest.empty()) visit(rest);
  sys::call(SYS_close, file);
}

}  // namespace g1gc
