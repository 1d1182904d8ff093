// A library opened with RTLD_DEEPBIND looks in libc before it looks here, and would give our blocks
// to libc's free. So before the first one loads, libc's own symbol table is pointed at our
// functions.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>

#include "base/check.h"
#include "base/range.h"
#include "base/syscall.h"
#include "preload/jump_wrapper.h"
#include "preload/next.h"

namespace g1gc::preload {
namespace {

// The protection of the segment that holds a library's symbols, which starts with its header.
int first_segment_protection(const link_map& library) {
  const auto& header = *pointer_to<Elf64_Ehdr>(library.l_addr);
  const auto* segment = pointer_to<Elf64_Phdr>(library.l_addr + header.e_phoff);
  while (segment->p_type != PT_LOAD) ++segment;
  return PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
}

void redirect_libc() {
  const link_map& ours = own_object();
  const link_map& libc = libc_object();
  const std::span<Elf64_Sym> table = symbols_of(libc);
  const Range pages = Range::of(table.data(), table.size_bytes()).pages_touched();
  const int protection = first_segment_protection(libc);
  if (sys::call(SYS_mprotect, pages.begin, pages.bytes(), protection | PROT_WRITE) != 0) {
    return print_diagnostic("a library opened with RTLD_DEEPBIND will use another allocator");
  }
  for (const Elf64_Sym& wrapper : symbols_of(ours)) {
    if (wrapper.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(wrapper.st_info) != STT_FUNC) continue;
    const std::string_view name = name_of(ours, wrapper);
    Elf64_Sym* symbol = find_symbol(libc, name);
    // A library between us and libc may still have to find libc's own.
    if (symbol != nullptr && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
        find_next(name) == pointer_to(libc.l_addr + symbol->st_value)) {
      redirect(libc, *symbol, ours.l_addr + wrapper.st_value);
    }
  }
  sys::call(SYS_mprotect, pages.begin, pages.bytes(), protection);
}

void prepare(long mode) {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  if ((mode & RTLD_DEEPBIND) != 0) pthread_once(&once, redirect_libc);
}

void* before_dlopen(JumpTarget /*target*/, long /*path*/, long mode, long /*unused*/) {
  prepare(mode);
  return next<"dlopen">();
}

void* before_dlmopen(JumpTarget /*target*/, long /*space*/, long /*path*/, long mode) {
  prepare(mode);
  return next<"dlmopen">();
}

}  // namespace
}  // namespace g1gc::preload

// The loader searches relative to its caller.
G1GC_JUMP_WRAPPER(dlopen, "", g1gc::preload::before_dlopen)
G1GC_JUMP_WRAPPER(dlmopen, "", g1gc::preload::before_dlmopen)
