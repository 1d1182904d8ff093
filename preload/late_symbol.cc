#include "preload/late_symbol.h"

#include <link.h>

#include "base/check.h"
#include "base/format.h"
#include "preload/next.h"

namespace g1gc::preload {

void* find_late_symbol(std::string_view symbol) {
  struct Search {
    std::string_view symbol;
    void* found = nullptr;
  } search{symbol};
  // Only for its lock, which keeps the list of libraries still.
  dl_iterate_phdr(
      [](dl_phdr_info*, size_t, void* data) {
        auto& [name, found] = *static_cast<Search*>(data);
        found = find_next(name);
        return 1;
      },
      &search);
  if (search.found == nullptr) {
    FixedText<128> message;
    message << "no library that is loaded defines " << symbol;
    die(message.view());
  }
  return search.found;
}

}  // namespace g1gc::preload
