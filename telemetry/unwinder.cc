#include "telemetry/unwinder.h"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <libunwind.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>

#include "base/check.h"
#include "base/format.h"
#include "base/own_module.h"
#include "base/range.h"
#include "telemetry/unwinder_imports.h"

// The linker's name for the end of this module's code.
extern "C" [[gnu::visibility("hidden")]] const char __etext[];

// libunwind's names are macros for its symbols.
#define G1GC_FIND(library, name) \
  reinterpret_cast<decltype(&(name))>(dlsym(library, G1GC_STRINGIFY(name)))

namespace g1gc::telemetry {
namespace {

struct Libunwind {
  decltype(&unw_backtrace) backtrace;
  decltype(&unw_tdep_getcontext) get_context;
  decltype(&unw_init_local) init_local;
  decltype(&unw_step) step;
  decltype(&unw_get_reg) get_register;
  decltype(&unw_flush_cache) flush_cache;
  unw_addr_space_t* address_space;
};

constinit Libunwind libunwind{};
constinit std::atomic<bool> loaded{false};
constinit std::atomic<bool> code_was_unloaded{false};

// Slower than unw_backtrace, whose cache of frames cannot be flushed.
size_t walk_frames(std::span<uintptr_t> buffer) {
  unw_context_t context;
  unw_cursor_t cursor;
  libunwind.get_context(&context);
  if (libunwind.init_local(&cursor, &context) != 0) return 0;
  size_t count = 0;
  while (count < buffer.size() && libunwind.step(&cursor) > 0) {
    libunwind.get_register(&cursor, UNW_REG_IP, &buffer[count++]);
  }
  return count;
}

}  // namespace

void load_unwinder() {
  void* library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
  link_map* object = nullptr;
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, &object) != 0 ||
      !replace_unwinder_imports(*object)) {
    const char* error = dlerror();
    FixedText<kKiB> message;
    message << "the profile will have no stacks: "
            << Printable{error != nullptr ? error : "libunwind cannot be confined"};
    print_diagnostic(message.view());
    return;
  }
  libunwind = {G1GC_FIND(library, unw_backtrace),       G1GC_FIND(library, unw_tdep_getcontext),
               G1GC_FIND(library, unw_init_local),      G1GC_FIND(library, unw_step),
               G1GC_FIND(library, unw_get_reg),         G1GC_FIND(library, unw_flush_cache),
               G1GC_FIND(library, unw_local_addr_space)};
  loaded = true;
  // The first stack makes libunwind's thread key, while low ones, which need no memory, are free.
  std::array<uintptr_t, kMaxFrames> buffer;
  capture_stack(buffer);
}

std::span<const uintptr_t> capture_stack(std::span<uintptr_t, kMaxFrames> buffer) {
  if (!loaded || capturing_stack) return {};
  const int saved_errno = errno;
  capturing_stack = true;
  const size_t count =
      code_was_unloaded ? walk_frames(buffer)
                        : libunwind.backtrace(reinterpret_cast<void**>(buffer.data()), kMaxFrames);
  capturing_stack = false;
  errno = saved_errno;

  const Range own_code{own_module().begin, address_of(__etext)};
  const auto is_ours = [&](uintptr_t address) { return own_code.contains(address); };
  const auto end = std::remove_if(buffer.begin(), buffer.begin() + count, is_ours);
  return {buffer.begin(), end};
}

void note_unloaded_code() {
  if (!loaded) return;
  code_was_unloaded = true;
  libunwind.flush_cache(*libunwind.address_space, 0, 0);
}

}  // namespace g1gc::telemetry
