// Each system call that the library makes fails in turn, from the start and from the middle of a
// run. Nothing may break, and a collection that did not happen must have been counted or announced.
// env: G1GC_STRESS=1m
// env: G1GC_STRESS=2m G1GC_BARRIER=none
// env: G1GC_STRESS=1m G1GC_BARRIER=mprotect G1GC_COMPACT=on
#include <link.h>

#include "api.h"
#include "seccomp.h"

#define CALL(name) \
  { SYS_##name, #name }

// All but those that the kernel never fails when used as we do, such as getpid and futex.
static const struct {
  int number;
  const char* name;
} calls[] = {CALL(clone),
             CALL(close),
             CALL(close_range),
             CALL(fstat),
             CALL(ftruncate),
             CALL(getdents64),
             CALL(getrusage),
             CALL(getsockopt),
             CALL(ioctl),
             CALL(kill),
             CALL(lseek),
             CALL(madvise),
             CALL(memfd_create),
             CALL(mincore),
             CALL(mmap),
             CALL(munmap),
             CALL(newfstatat),
             CALL(openat),
             CALL(pidfd_getfd),
             CALL(pidfd_open),
             CALL(prctl),
             CALL(pread64),
             CALL(prlimit64),
             CALL(pwrite64),
             CALL(readlinkat),
             CALL(rt_sigaction),
             CALL(rt_tgsigqueueinfo),
             CALL(sched_getaffinity),
             CALL(sched_setaffinity),
             CALL(getcpu),
             CALL(sysinfo),
             CALL(tgkill),
             CALL(userfaultfd),
             CALL(wait4),
             CALL(writev),
             CALL(mprotect)};

static uintptr_t library_begin, library_end;

static int find_library(struct dl_phdr_info* object, size_t size, void* unused) {
  (void)size, (void)unused;
  for (size_t i = 0; strstr(object->dlpi_name, "libg1gc.so") && i < object->dlpi_phnum; i++) {
    if (!(object->dlpi_phdr[i].p_flags & PF_X)) continue;
    library_begin = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
    library_end = library_begin + object->dlpi_phdr[i].p_memsz;
  }
  return 0;
}

// Only for calls from the library's code. The filter goes in by an inline call, since the library
// would otherwise read it and avoid what it refuses.
static void make_fail(int number) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, instruction_pointer)),
      BPF_STMT(BPF_ALU | BPF_SUB | BPF_K, (uint32_t)library_begin),
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, library_end - library_begin, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOMEM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {COUNT(steps), steps};
  long result = SYS_seccomp;
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(SECCOMP_SET_MODE_FILTER), "S"(SECCOMP_FILTER_FLAG_TSYNC), "d"(&filter)
                   : "rcx", "r11", "memory");
  REQUIRE(result == 0);
}

static int finished;

// Needs a signal to be stopped.
static void* hold_parcel(void* parcel) {
  while (!peek(&finished)) sched_yield();
  check_parcel(parcel, 0, "thread");
  return NULL;
}

// Hangs new blocks on an old one. Without mmap, malloc may fail.
static NOINLINE void work(void** table, size_t slots) {
  for (size_t step = 0; step < 8 * slots; step++) {
    void** slot = &table[step % slots];
    if (*slot) check_block(*slot, 64, step % slots, "table");
    void* block = malloc(8 * KIB);
    if (block) *slot = fill_block(block, 64, step % slots);
  }
}

static void run_child(int number, bool fails_late) {
  enum { SLOTS = 96 };
  void** table = allocate_zeroed(SLOTS * sizeof *table);
  pthread_t thread = start_thread(hold_parcel, make_parcel(0));
  if (fails_late) work(table, SLOTS);
  make_fail(number);
  work(table, SLOTS);
  struct g1gc_stats before = read_stats();
  collect();
  struct g1gc_stats after = read_stats();
  REQUIRE(after.full_collections > before.full_collections ||
          after.skipped_collections > before.skipped_collections || !after.reclaiming);
  work(table, SLOTS);
  post(&finished);
  join_thread(thread);
  REQUIRE(after.hidden_pointer_frees == 0 && after.invalid_frees == 0);
  _exit(0);
}

int main(void) {
  dl_iterate_phdr(find_library, NULL);
  REQUIRE(library_begin != 0);
  for (size_t i = 0; i < 2 * COUNT(calls); i++) {
    int number = calls[i / 2].number;
    bool fails_late = i % 2 != 0;
    // A full mapping table, its real failure, still lets whole mappings be made writable again.
    if (number == SYS_mprotect && fails_late) continue;
    pid_t child = fork();
    if (child == 0) run_child(number, fails_late);
    expect_exit(child, 0, calls[i / 2].name);
  }
}
