// Shared by every case; include it first. Nothing here knows which allocator is in use.
//
// The usual shape of a case: a NOINLINE function stores the only pointer to a parcel somewhere,
// churn() wipes stale copies and makes a collector run, and check_parcel() finds out whether the
// memory was handed out again.
#ifndef HAZARD_H
#define HAZARD_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define PAGE ((size_t)4096)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Once such a function returns, what it handled is left only where scrub() reaches.
#ifdef __clang__
#define NOINLINE __attribute__((noinline, unused))
#else
#define NOINLINE __attribute__((noipa, unused))
#endif

// ---- Failing

#define REQUIRE(condition) \
  ((condition) ? (void)0 : fail("line %d: expected %s (errno: %m)", __LINE__, #condition))

// Does not allocate: the heap may already be damaged.
__attribute__((noreturn, format(printf, 1, 2))) static NOINLINE void fail(const char* format, ...) {
  char message[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message - 1, format, arguments);
  va_end(arguments);
  strcat(message, "\n");
  (void)!write(STDERR_FILENO, message, strlen(message));
  _exit(1);
}

// ---- Blocks

// Hides a pointer's origin and use from the optimiser, so the allocation and its stores stay.
static inline void* opaque(void* pointer) {
  __asm__ volatile("" : "+r"(pointer) : : "memory");
  return pointer;
}

static inline void* allocate(size_t size) {
  void* block = opaque(malloc(size));
  if (!block) fail("malloc(%zu) failed", size);
  return block;
}

static inline void* allocate_zeroed(size_t size) { return opaque(memset(allocate(size), 0, size)); }

static inline void* map_anonymous(size_t size, int flags) {
  void* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  return memory;
}

// Every byte has its top bit set, so no part of the pattern can pass for an address.
static inline unsigned char pattern_byte(unsigned seed, size_t offset) {
  return (unsigned char)(0x80 | ((seed >> (offset % 4 * 7)) + offset + (offset >> 7)));
}

static NOINLINE void* fill_block(void* block, size_t size, unsigned seed) {
  for (size_t i = 0; i < size; i++) ((unsigned char*)block)[i] = pattern_byte(seed, i);
  return block;
}

static NOINLINE void* make_block(size_t size, unsigned seed) {
  return fill_block(allocate(size), size, seed);
}

static NOINLINE void check_block(const void* block, size_t size, unsigned seed, const char* what) {
  for (size_t i = 0; i < size; i++)
    if (((const unsigned char*)block)[i] != pattern_byte(seed, i))
      fail("%s: block of %zu bytes was overwritten at offset %zu", what, size, i);
}

// A block in which every word is a live pointer, so a write barrier cannot skip its pages.
static NOINLINE void* make_pointer_block(size_t size) {
  void** block = (void**)allocate(size);
  void* target = make_block(32, 0);
  for (size_t i = 0; i < size / sizeof *block; i++) block[i] = target;
  return block;
}

// A parcel hangs blocks of several size classes on one pointer. Reuse of any of them shows.
static const size_t parcel_sizes[] = {16, 32, 64, 200, 1000, 4096, 40000};

struct parcel {
  unsigned char label[16];
  void* blocks[COUNT(parcel_sizes)];
};

static NOINLINE void* make_parcel(unsigned seed) {
  struct parcel* parcel = (struct parcel*)make_block(sizeof *parcel, seed);
  for (size_t i = 0; i < COUNT(parcel_sizes); i++)
    parcel->blocks[i] = make_block(parcel_sizes[i], seed);
  return parcel;
}

static NOINLINE void store_parcel(void** slot, unsigned seed) { *slot = make_parcel(seed); }

static NOINLINE void check_parcel(const void* pointer, unsigned seed, const char* what) {
  const struct parcel* parcel = (const struct parcel*)pointer;
  if (!parcel) fail("%s: the pointer is null", what);
  check_block(parcel->label, sizeof parcel->label, seed, what);
  for (size_t i = 0; i < COUNT(parcel_sizes); i++)
    check_block(parcel->blocks[i], parcel_sizes[i], seed, what);
}

// ---- Making a collector run

// Zeroes the 32 KiB of stack below the caller and every caller-saved register.
static NOINLINE void scrub(void) {
  if (__builtin_cpu_supports("avx512f"))
    __asm__ volatile(
        ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "vpxord %zmm\\n, %zmm\\n, %zmm\\n\n"
        ".endr");
  if (__builtin_cpu_supports("avx")) __asm__ volatile("vzeroupper");
  __asm__ volatile(
      "sub $32768, %%rsp\n"
      "mov %%rsp, %%rdi\n"
      "mov $32768, %%ecx\n"
      "xor %%eax, %%eax\n"
      "rep stosb\n"
      "add $32768, %%rsp\n"
      ".irp r,rdx,rsi,rdi,r8,r9,r10,r11\n"
      "xor %%\\r, %%\\r\n"
      ".endr\n"
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
      "pxor %%xmm\\n, %%xmm\\n\n"
      ".endr"
      :
      :
      : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3",
        "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",
        "xmm15", "cc", "memory");
}

// Allocates and overwrites `count` blocks. They are dropped, or linked onto *chain if it is given.
static NOINLINE size_t litter(size_t size, size_t count, void** chain) {
  for (size_t i = 0; i < count; i++) {
    void** block = (void**)opaque(memset(allocate(size), 0xdd, size));
    if (chain) {
      *block = *chain;
      *chain = block;
    }
  }
  return size * count;
}

// Litters at least `total` bytes, in rounds of about 2 MiB that visit every size class.
static NOINLINE void litter_all_sizes(size_t total, void** chain) {
  for (size_t done = 0; done < total;) {
    for (size_t size = 8; size <= KIB; size += 8) done += litter(size, 4 * KIB / size, chain);
    for (size_t size = KIB; size <= 64 * KIB; size += size / 8) done += litter(size, 1, chain);
    done += litter(PAGE, 16, chain) + litter(40000, 2, chain) + litter(MIB, 1, chain);
  }
}

// Leaks about `total` bytes. A fifth lives for a while first, which makes the old generation grow
// and so provokes whole-heap collections as well as young ones. Needs little stack.
static NOINLINE void churn_bytes(size_t total) {
  void* chain = NULL;
  litter_all_sizes(total / 2, NULL);
  litter_all_sizes(total / 5, &chain);
  chain = NULL;
  opaque(&chain);
  litter_all_sizes(total * 3 / 10, NULL);
}

// With HAZARD_MUST_RECLAIM set, a collector cannot pass by giving up.
static NOINLINE void churn_and_weigh(void) {
  struct rusage before, after;
  getrusage(RUSAGE_SELF, &before);
  churn_bytes(256 * MIB);
  getrusage(RUSAGE_SELF, &after);
  size_t growth = (size_t)(after.ru_maxrss - before.ru_maxrss) * KIB;
  if (growth > 224 * MIB && getenv("HAZARD_MUST_RECLAIM"))
    fail("grew by %zu MiB while leaking 256 MiB", growth / MIB);
}

__attribute__((always_inline)) static inline void churn(void) {
  scrub();
  churn_and_weigh();
}

// ---- Threads and processes

static inline pthread_t start_thread(void* (*routine)(void*), void* argument) {
  pthread_t thread;
  REQUIRE((errno = pthread_create(&thread, NULL, routine, argument)) == 0);
  return thread;
}

static inline void* join_thread(pthread_t thread) {
  void* result;
  REQUIRE((errno = pthread_join(thread, &result)) == 0);
  return result;
}

// Counters for ordering threads. They poll, so they hold up even where waits get interrupted.
static inline void post(int* counter) { __atomic_add_fetch(counter, 1, __ATOMIC_SEQ_CST); }
static inline int peek(const int* counter) { return __atomic_load_n(counter, __ATOMIC_SEQ_CST); }

static inline void await(const int* counter, int value) {
  while (peek(counter) < value) usleep(1000);
}

// Runs churn() on a thread of its own: start_churn(); while (churning()) {...} finish_churn();
static pthread_t churn_thread;
static int churn_finished;

static NOINLINE void* churn_routine(void* unused) {
  churn();
  post(&churn_finished);
  return unused;
}

static inline void start_churn(void) {
  churn_finished = 0;
  churn_thread = start_thread(churn_routine, NULL);
}

static inline bool churning(void) { return !peek(&churn_finished); }
static inline void finish_churn(void) { join_thread(churn_thread); }

static inline double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline void expect_exit(pid_t child, int code, const char* what) {
  int status;
  REQUIRE(child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
  if (!WIFEXITED(status) || WEXITSTATUS(status) != code)
    fail("%s: child ended with wait status %#x", what, status);
}

// Opens the library built from NAME.plugin.c, which lies next to the executable.
static NOINLINE void* open_plugin(int flags) {
  char path[PATH_MAX + 16] = "";
  REQUIRE(readlink("/proc/self/exe", path, PATH_MAX) > 0);
  void* plugin = dlopen(strcat(path, ".plugin.so"), flags);
  if (!plugin) fail("dlopen: %s", dlerror());
  return plugin;
}

#define PLUGIN_FUNCTION(plugin, name) ((__typeof__(name)*)dlsym(plugin, #name))

// ---- Reclaiming

static NOINLINE size_t peak_rss_bytes(void) {
  char status[8 * KIB] = "";
  int fd = open("/proc/self/status", O_RDONLY);
  REQUIRE(fd >= 0 && read(fd, status, sizeof status - 1) > 0 && close(fd) == 0);
  const char* field = strstr(status, "VmHWM:");
  REQUIRE(field);
  return strtoul(field + strlen("VmHWM:"), NULL, 10) * KIB;
}

// Calls `leak`, which returns how many bytes it leaked, until 2 GiB are gone. Fails as soon as the
// peak resident set reaches 400 MiB.
static NOINLINE void expect_reclaimed(size_t (*leak)(void), const char* what) {
  for (size_t leaked = 0; leaked < 2048 * MIB;) {
    scrub();
    for (size_t next_check = leaked + 8 * MIB; leaked < next_check;) leaked += leak();
    size_t peak = peak_rss_bytes();
    if (peak >= 400 * MIB)
      fail("%s: peak RSS is %zu MiB after leaking %zu MiB", what, peak / MIB, leaked / MIB);
  }
}

// Xorshift. The state must not be zero.
static inline uint64_t next_random(uint64_t* state) {
  *state ^= *state << 13;
  *state ^= *state >> 7;
  *state ^= *state << 17;
  return *state;
}

#endif
