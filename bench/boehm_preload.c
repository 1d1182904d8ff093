// Makes the distribution's stock Boehm collector (libgc-dev) preloadable.
//
// With -DIGNORE_FREE, free() does nothing and only the collector reclaims.
// Parallel marking, thread-local allocation and interior pointers are on, and
// libgc's GC_* environment variables apply. Needs Linux and glibc 2.35+.
//
// Stock libgc scans only data segments and stacks. Real programs also keep
// pointers in TLS and in arenas they map themselves, so here every private
// writable mapping is a root, less the collector's own memory and dead stack.
#define _GNU_SOURCE
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE ((size_t)4096)
#define ARENA_SIZE ((size_t)64 << 30)
// Programs often reset or catch libgc's defaults, SIGPWR and SIGXCPU.
#define SIG_SUSPEND (SIGRTMIN + 6)
#define SIG_RESUME (SIGRTMIN + 5)
#define ROUND_UP(n, to) (((n) + (to)-1) & ~((to)-1))

extern void* __libc_stack_end;

// An address range that is not a root. The list is under libgc's lock.
struct hole {
  uintptr_t lo, hi;
  struct hole* next;
};
static struct hole arena, libgc = {.next = &arena}, *holes = &libgc;

static int ready, booting;
static pthread_key_t exit_key;
static GC_push_other_roots_proc push_stacks;
static __typeof__(pthread_create)* real_create;
static __typeof__(pthread_sigmask)* real_sigmask;

static int inside(const struct hole* h, const void* p) {
  return (uintptr_t)p - h->lo < h->hi - h->lo;
}

// ---- Roots ----

// libgc's heap and metadata live in one reserved range, to tell them apart.
static void* arena_map(size_t n, int prot) {
  static size_t used;
  void* p = (void*)(arena.lo + used);
  if (n > ARENA_SIZE - used || mprotect(p, n, prot)) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  used += ROUND_UP(n, PAGE);
  return p;
}

void* mmap(void* addr, size_t n, int prot, int flags, int fd, off_t offset) {
  if (inside(&libgc, __builtin_return_address(0)) && !(flags & MAP_FIXED))
    return arena_map(n, prot);
  return (void*)syscall(SYS_mmap, addr, n, prot, flags, fd, offset);
}
__typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

static void push_range(uintptr_t lo, uintptr_t hi, const struct hole* h) {
  while (h && (h->hi <= lo || hi <= h->lo)) h = h->next;
  if (lo >= hi) return;
  if (h) {
    push_range(lo, h->lo, h->next);
    push_range(h->hi, hi, h->next);
  } else {
    GC_push_all((void*)lo, (void*)hi);
  }
}

// Runs with the world stopped: no stdio, no malloc.
static void push_roots(void) {
  static char buf[4 * PATH_MAX];
  size_t kept = 0;
  ssize_t got;
  int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (fd < 0) abort();
  while ((got = read(fd, buf + kept, sizeof buf - kept)) > 0) {
    char *line = buf, *end = buf + kept + got, *eol, *p;
    for (; (eol = memchr(line, '\n', end - line)); line = eol + 1) {
      uintptr_t lo = strtoul(line, &p, 16), hi = strtoul(p + 1, &p, 16);
      if (!memcmp(eol - 7, "[stack]", 7))
        lo = (uintptr_t)__libc_stack_end;  // just argv and environ
      if (p[1] == 'r' && p[2] == 'w' && p[4] == 'p') push_range(lo, hi, holes);
    }
    kept = end - line;
    memmove(buf, line, kept);
  }
  close(fd);
  push_stacks();
}

// ---- Start-up ----

// Serves what libc and the loader allocate while libgc itself is starting.
static void* boot_alloc(size_t n) {
  static _Alignas(16) char pool[64 << 10];
  static size_t used;
  if (n > sizeof pool || used + 16 + n > sizeof pool) abort();
  size_t* p = (size_t*)(pool + used + 16);
  used += 16 + ROUND_UP(n, 16);
  p[-1] = n;
  return p;
}

static void thread_exit(void*);
static void after_fork(void);

// Called by the first allocation, which can precede every constructor.
static void init(void) {
  struct dl_find_object object;
  int saved_errno = errno;
  if (ready || booting) return;
  booting = 1;
  real_create = dlsym(RTLD_NEXT, "pthread_create");
  real_sigmask = dlsym(RTLD_NEXT, "pthread_sigmask");
  void* base = mmap(NULL, ARENA_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base == MAP_FAILED || _dl_find_object((void*)GC_init, &object) ||
      pthread_key_create(&exit_key, thread_exit))
    abort();
  arena.lo = (uintptr_t)base;
  arena.hi = arena.lo + ARENA_SIZE;
  libgc.lo = (uintptr_t)object.dlfo_map_start;
  libgc.hi = ROUND_UP((uintptr_t)object.dlfo_map_end, PAGE);

  GC_set_all_interior_pointers(1);
  GC_set_no_dls(1);  // push_roots covers the data segments
  GC_set_handle_fork(1);
  GC_set_suspend_signal(SIG_SUSPEND);
  GC_set_thr_restart_signal(SIG_RESUME);
  GC_set_warn_proc(GC_ignore_warn_proc);
  GC_init();
  push_stacks = GC_get_push_other_roots();
  GC_set_push_other_roots(push_roots);
  pthread_atfork(NULL, NULL, after_fork);
  booting = 0;
  ready = 1;
  errno = saved_errno;
}

// Threads cannot be created until libc is up, so the markers start here.
__attribute__((constructor)) static void start_markers(void) {
  static int started;
  if (started) return;
  started = 1;
  init();
  ready = 0, booting = 1;
  GC_start_mark_threads();
  ready = 1, booting = 0;
}

// ---- The malloc family ----

void* malloc(size_t n) {
  if (__builtin_expect(!ready, 0)) {
    if (booting) return boot_alloc(n);
    init();
  }
  void* p = GC_malloc(n);
  if (!p) errno = ENOMEM;
  return p;
}

void free(void* p) {
#ifndef IGNORE_FREE
  if (inside(&arena, p)) GC_free(GC_base(p));  // memalign returns interior pointers
#endif
  (void)p;
}

size_t malloc_usable_size(void* p) {
  if (!inside(&arena, p)) return p ? ((size_t*)p)[-1] : 0;
  char* base = GC_base(p);
  return base + GC_size(base) - (char*)p - 1;  // libgc pads by one byte
}

static size_t product(size_t a, size_t b) {
  return __builtin_mul_overflow(a, b, &a) ? SIZE_MAX : a;
}

void* calloc(size_t count, size_t size) {
  return malloc(product(count, size));  // GC_malloc clears
}

// GC_realloc's policy; it cannot be called, as it always frees the old block.
void* realloc(void* p, size_t n) {
  if (!p) return malloc(n);
  if (!n) {
    free(p);
    return NULL;
  }
  size_t old = malloc_usable_size(p);
  if (n <= old && n >= old / 2) return p;
  void* q = malloc(n > PAGE / 2 ? n | (PAGE - 1) : n);
  if (q) {
    memcpy(q, p, n < old ? n : old);
    free(p);
  }
  return q;
}

void* reallocarray(void* p, size_t count, size_t size) { return realloc(p, product(count, size)); }

// GC_memalign refuses alignments above a page.
void* memalign(size_t align, size_t n) {
  if (align <= 16) return malloc(n);
  uintptr_t p = (uintptr_t)malloc(n > SIZE_MAX - align ? SIZE_MAX : n + align - 16);
  return (void*)ROUND_UP(p, align);
}

int posix_memalign(void** out, size_t align, size_t n) {
  if (align < sizeof(void*) || (align & (align - 1))) return EINVAL;
  void* p = memalign(align, n);
  if (p) *out = p;
  return p ? 0 : ENOMEM;
}

void* aligned_alloc(size_t align, size_t n) { return memalign(align, n); }
void* valloc(size_t n) { return memalign(PAGE, n); }
void* pvalloc(size_t n) { return memalign(PAGE, n | (PAGE - 1)); }

// ---- Threads ----

struct start {
  void* (*fn)(void*), *arg;
};

// libgc scans the live part of a stack; the TLS above it remains a root.
static __thread struct hole stack __attribute__((tls_model("initial-exec")));

static void* link_stack(void* unused) {
  stack.next = holes;
  holes = &stack;
  return unused;
}

static void* unlink_stack(void* unused) {
  struct hole** h = &holes;
  while (*h != &stack) h = &(*h)->next;
  *h = stack.next;
  return unused;
}

static void after_fork(void) {
  holes = &libgc;
  if (stack.hi) link_stack(NULL);
}

// Other keys' destructors may allocate, so leave in the last round.
static void thread_exit(void* round) {
  if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(exit_key, (char*)round + 1);
    return;
  }
  GC_call_with_alloc_lock(unlink_stack, NULL);
  GC_unregister_my_thread();
}

static void* thread_main(void* record) {
  struct GC_stack_base top = {.mem_base = __builtin_frame_address(0)};
  pthread_attr_t attr;
  sigset_t suspend;
  size_t size;
  void* bottom;

  sigemptyset(&suspend);
  sigaddset(&suspend, SIG_SUSPEND);
  real_sigmask(SIG_UNBLOCK, &suspend, NULL);
  GC_register_my_thread(&top);
  if (pthread_getattr_np(pthread_self(), &attr)) abort();
  pthread_attr_getstack(&attr, &bottom, &size);
  pthread_attr_destroy(&attr);
  stack.lo = (uintptr_t)bottom;
  stack.hi = (uintptr_t)top.mem_base;
  GC_call_with_alloc_lock(link_stack, NULL);
  pthread_setspecific(exit_key, (void*)1);

  struct start start = *(struct start*)record;
  GC_free(record);
  void* volatile result = start.fn(start.arg);  // no tail call: keep the frame
  return result;
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attr, void* (*fn)(void*), void* arg) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (inside(&libgc, (void*)fn)) {
    // A marker. Its stack is full of stale pointers: put it in the arena.
    pthread_attr_t own;
    size_t size = 4 << 20;
    pthread_attr_init(&own);
    pthread_attr_setdetachstate(&own, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstack(&own, arena_map(size, PROT_READ | PROT_WRITE), size);
    return real_create(thread, &own, fn, arg);
  }
  start_markers();
  pthread_once(&once, GC_allow_register_threads);
  struct start* record = GC_malloc_uncollectable(sizeof *record);
  if (!record) return EAGAIN;
  *record = (struct start){fn, arg};
  int error = real_create(thread, attr, thread_main, record);
  if (error) GC_free(record);
  return error;
}

// A thread that blocks the suspend signal would stall every collection.
int pthread_sigmask(int how, const sigset_t* set, sigset_t* old) {
  sigset_t allowed;
  init();
  if (set && how != SIG_UNBLOCK) {
    allowed = *set;
    sigdelset(&allowed, SIG_SUSPEND);
    set = &allowed;
  }
  return real_sigmask(how, set, old);
}

int sigprocmask(int how, const sigset_t* set, sigset_t* old) {
  int error = pthread_sigmask(how, set, old);
  if (error) errno = error;
  return error ? -1 : 0;
}
