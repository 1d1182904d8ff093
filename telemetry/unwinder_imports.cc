#include "telemetry/unwinder_imports.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <span>
#include <string_view>
#include <utility>

#include "base/own_memory.h"
#include "base/range.h"
#include "base/syscall.h"

namespace g1gc::telemetry {
namespace {

constinit Lock lock(LockRank::kUnwinder);
G1GC_THREAD_LOCAL unsigned mutexes_held = 0;
G1GC_THREAD_LOCAL std::array<uint64_t, 4> thread_storage{};

long fail_with(int error) {
  errno = error;
  return -1;
}

int succeed() { return 0; }

// With no pipe made, libunwind drains one that is always empty.
long read_nothing() { return fail_with(EAGAIN); }

// The write into the pipe asks whether an address can be read. So does a change of the signal mask
// that is bound to fail, since the kernel reads the mask before it looks at the rest.
long probe_or_call(long number, long first, long second, long third, long fourth) {
  if (number != SYS_write) return syscall(number, first, second, third, fourth);
  const long result =
      sys::call(SYS_rt_sigprocmask, -1, align_down(second, sizeof(long)), nullptr, sizeof(long));
  errno = EFAULT;
  return result == -EINVAL ? 1 : -1;
}

// libunwind looks for the object around the address with which its argument begins.
// _dl_find_object finds that one without a lock.
int visit_object(int (*visit)(dl_phdr_info*, size_t, void*), void* argument) {
  if (!capturing_stack) return dl_iterate_phdr(visit, argument);
  dl_find_object found;
  if (_dl_find_object(*static_cast<void**>(argument), &found) != 0) return 0;
  if (found.dlfo_eh_frame == nullptr) return 0;
  std::array<Elf64_Phdr, 2> segments{};
  segments[0].p_type = PT_LOAD;
  segments[0].p_vaddr = address_of(found.dlfo_map_start);
  segments[0].p_memsz = address_of(found.dlfo_map_end) - address_of(found.dlfo_map_start);
  segments[1].p_type = PT_GNU_EH_FRAME;
  segments[1].p_vaddr = address_of(found.dlfo_eh_frame);
  dl_phdr_info object{};
  object.dlpi_name = found.dlfo_link_map->l_name;
  object.dlpi_phdr = segments.data();
  object.dlpi_phnum = segments.size();
  return visit(&object, sizeof object, argument);
}

// A signal handler that allocates finds capturing_stack set, so signals need no blocking.
int change_signal_mask(int how, const sigset_t* mask, sigset_t* previous) {
  return capturing_stack ? 0 : sigprocmask(how, mask, previous);
}

int lock_mutex(pthread_mutex_t* mutex) {
  if (capturing_stack && mutexes_held++ == 0) lock.lock();
  return pthread_mutex_lock(mutex);
}

int unlock_mutex(pthread_mutex_t* mutex) {
  const int result = pthread_mutex_unlock(mutex);
  if (capturing_stack && --mutexes_held == 0) lock.unlock();
  return result;
}

// Its caches, 256 KiB a thread, need not be scanned as roots.
void* map_memory(void* place, size_t bytes, int protection, int flags, int file, off_t offset) {
  if (!capturing_stack || file >= 0) return mmap(place, bytes, protection, flags, file, offset);
  void* memory = own_memory::map(bytes);
  return memory != nullptr ? memory : MAP_FAILED;
}

long unmap_memory(void* memory, size_t bytes) { return sys::call(SYS_munmap, memory, bytes); }

// The argument is a module and an offset. The loader's own function can call malloc, and may be
// what called it.
void* thread_variable(const std::array<size_t, 2>& variable) {
  return reinterpret_cast<char*>(thread_storage.data()) + variable[1];
}

void* replacement_for(std::string_view name, bool storage_fits) {
  const auto as_pointer = [](auto* function) { return reinterpret_cast<void*>(function); };
  if (name == "pipe2" || name == "mincore" || name == "msync") return as_pointer(succeed);
  if (name == "read") return as_pointer(read_nothing);
  if (name == "syscall") return as_pointer(probe_or_call);
  if (name == "dl_iterate_phdr") return as_pointer(visit_object);
  if (name == "sigprocmask") return as_pointer(change_signal_mask);
  if (name == "pthread_mutex_lock") return as_pointer(lock_mutex);
  if (name == "pthread_mutex_unlock") return as_pointer(unlock_mutex);
  if (name == "mmap") return as_pointer(map_memory);
  if (name == "munmap") return as_pointer(unmap_memory);
  if (name == "__tls_get_addr" && storage_fits) return as_pointer(thread_variable);
  return nullptr;
}

Elf64_Phdr segment_of(const link_map& object, uint32_t type) {
  const auto& header = *pointer_to<const Elf64_Ehdr>(object.l_addr);
  const auto* first = pointer_to<const Elf64_Phdr>(object.l_addr + header.e_phoff);
  for (const Elf64_Phdr& segment : std::span(first, header.e_phnum)) {
    if (segment.p_type == type) return segment;
  }
  return {};
}

uintptr_t dynamic_entry(const link_map& object, int64_t tag) {
  const Elf64_Dyn* entry = object.l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_un.d_val;
}

}  // namespace

bool replace_unwinder_imports(const link_map& libunwind) {
  const Elf64_Phdr storage = segment_of(libunwind, PT_TLS);
  const bool storage_fits = storage.p_memsz <= sizeof thread_storage && storage.p_filesz == 0;
  const Elf64_Phdr sealed = segment_of(libunwind, PT_GNU_RELRO);
  const uintptr_t begin = align_down(libunwind.l_addr + sealed.p_vaddr, kPageBytes);
  const uintptr_t end = align_down(libunwind.l_addr + sealed.p_vaddr + sealed.p_memsz, kPageBytes);
  if (sys::call(SYS_mprotect, begin, end - begin, PROT_READ | PROT_WRITE) != 0) return false;

  const auto* symbols = pointer_to<const Elf64_Sym>(dynamic_entry(libunwind, DT_SYMTAB));
  const auto* names = pointer_to<const char>(dynamic_entry(libunwind, DT_STRTAB));
  for (const auto& [table, bytes] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    const std::span relocations(pointer_to<const Elf64_Rela>(dynamic_entry(libunwind, table)),
                                dynamic_entry(libunwind, bytes) / sizeof(Elf64_Rela));
    for (const Elf64_Rela& relocation : relocations) {
      const char* name = names + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
      if (void* replacement = replacement_for(name, storage_fits)) {
        *pointer_to<void*>(libunwind.l_addr + relocation.r_offset) = replacement;
      }
    }
  }
  sys::call(SYS_mprotect, begin, end - begin, PROT_READ);
  return true;
}

Lock& unwinder_lock() { return lock; }

}  // namespace g1gc::telemetry
