// Situations in which an unwinder inside malloc could harm a program. Each runs, by its name, and
// then leaks one block of 4321 bytes, whose stack shows that the unwinder still works.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unwind.h>

#include "leak.h"

static const char* plugin_path;
static atomic_bool finished;

// Each depth is another stack.
static NOINLINE void churn(int depth) {
  free(used(malloc(100)));
  if (depth > 0) churn(depth - 1);
  used(NULL);
}

// Calls churn(3) with no unwind tables and a wild frame pointer, which makes libunwind probe
// memory.
void churn_from_bare_code(void (*call)(int), long frame_pointer);
__asm__(
    ".text\nchurn_from_bare_code:\n"
    "push %rbp; mov %rsi, %rbp; mov %rdi, %rax; mov $3, %edi; call *%rax; pop %rbp; ret");

static void wild_frames(void) {
  char* guard = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  churn_from_bare_code(churn, (long)guard);
  churn_from_bare_code(churn, 0x12345678);
}

static void throw_in_plugin(void) {
  void* plugin = dlopen(plugin_path, RTLD_NOW);
  REQUIRE(plugin != NULL);
  REQUIRE(((int (*)(void))dlsym(plugin, "throw_and_catch"))() == 42);
  REQUIRE(dlclose(plugin) == 0);
}

static void exceptions(void) {
  REQUIRE(dlsym(RTLD_DEFAULT, "unw_backtrace") == NULL);
  throw_in_plugin();
}

static void note_cleanup(void* unused) {
  (void)unused;
  churn(2);
  finished = 1;
}

static void* await_cancellation(void* unused) {
  pthread_cleanup_push(note_cleanup, unused);
  for (churn(2);;) pause();
  pthread_cleanup_pop(0);
}

static void cancellation(void) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, await_cancellation, NULL) == 0);
  REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0 && finished);
}

static void reused_descriptors(void) {
  REQUIRE(dup(0) == 3);
  closefrom(3);
  for (int number = 3; number < 10; number++) {
    REQUIRE(memfd_create("file", 0) == number && pwrite(number, "data", 4, 0) == 4);
  }
  wild_frames();
  for (int number = 3; number < 10; number++) {
    char text[8];
    REQUIRE(read(number, text, sizeof text) == 4 && memcmp(text, "data", 4) == 0);
  }
}

static void no_mincore(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mincore, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {4, rules};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  wild_frames();
}

static void* churn_once(void* unused) {
  churn(5);
  return unused;
}

// With the loader's lock held, waits for a thread whose caches are cold.
static int churn_under_loader_lock(struct dl_phdr_info* object, size_t bytes, void* unused) {
  (void)object, (void)bytes;
  pthread_t thread;
  churn(5);
  REQUIRE(pthread_create(&thread, NULL, churn_once, unused) == 0);
  return pthread_join(thread, NULL) == 0;
}

static void loader_lock(void) { REQUIRE(dl_iterate_phdr(churn_under_loader_lock, NULL) == 1); }

static void* start_threads(void* unused) {
  for (pthread_t thread; !finished; pthread_join(thread, NULL)) {
    REQUIRE(pthread_create(&thread, NULL, churn_once, NULL) == 0);
  }
  return unused;
}

static void forks_and_unloading(void) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, start_threads, NULL) == 0);
  for (int round = 0; round < 40; round++) {
    if (round >= 20) throw_in_plugin();
    const pid_t child = fork();
    if (child == 0) {
      churn(round);
      syscall(SYS_exit_group, 0);
    }
    require_success(child);
  }
  finished = 1;
  pthread_join(thread, NULL);
}

static _Unwind_Reason_Code count_frame(struct _Unwind_Context* frame, void* count) {
  *(int*)count += frame != NULL;
  return _URC_NO_REASON;
}

// libgcc sorts registered frames on first use, and allocates under its lock to do so.
static void registered_frames(void) {
  extern void __register_frame(void*);
  struct dl_find_object self;
  REQUIRE(_dl_find_object((void*)churn, &self) == 0);
  int* offset = (int*)self.dlfo_eh_frame + 1;
  __register_frame((char*)offset + *offset);
  int frames = 0;
  _Unwind_Backtrace(count_frame, &frames);
  REQUIRE(frames > 1);
}

static void coroutine(void) {
  static ucontext_t home, other;
  static char stack[16 * 1024];
  getcontext(&other);
  other.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  other.uc_link = &home;
  makecontext(&other, (void (*)(void))churn, 1, 3);
  REQUIRE(swapcontext(&home, &other) == 0);
}

#define SITUATION(name) \
  if (strcmp(argv[1], #name) == 0) situation = name

int main(int argc, char** argv) {
  REQUIRE(argc == 3);
  plugin_path = argv[2];
  void (*situation)(void) = abort;
  SITUATION(exceptions);
  SITUATION(cancellation);
  SITUATION(reused_descriptors);
  SITUATION(no_mincore);
  SITUATION(loader_lock);
  SITUATION(forks_and_unloading);
  SITUATION(registered_frames);
  SITUATION(coroutine);
  situation();
  leak(1, 4321);
  puts("survived");
}
