// What the private jemalloc calls in place of libc. It sees a machine with one CPU, one thread, no
// files and no clock, whose memory is own_memory. The build reads the names from this file.
#include "base/jemalloc_host.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <ctime>

#include "base/check.h"
#include "base/compiler.h"
#include "base/own_memory.h"
#include "base/syscall.h"

#define REPLACEMENT(name) g1gc_jemalloc_##name
#define RETURNS(value, name) \
  long REPLACEMENT(name)() { return value; }
// For background threads and profiling, which are off.
#define UNREACHED(name) \
  void REPLACEMENT(name)() { die("jemalloc called " #name); }

namespace g1gc::metadata {
namespace {

using Destructor = void (*)(void*);

constinit Destructor end_thread = nullptr;
G1GC_THREAD_LOCAL void* thread_state = nullptr;
G1GC_THREAD_LOCAL bool forgotten = false;

}  // namespace

void forget_jemalloc_thread() {
  if (forgotten || thread_state == nullptr) return;
  forgotten = true;
  end_thread(thread_state);
}

extern "C" {

const char* REPLACEMENT(secure_getenv)(const char* /*MALLOC_CONF*/) {
  return "narenas:1,tcache:false,dirty_decay_ms:0,muzzy_decay_ms:0,oversize_threshold:0,"
         "dss:disabled,trust_madvise:true";
}

// Pages are writable from the start and stay so, since each change of protection splits a mapping.
void* REPLACEMENT(mmap)(void* place, size_t bytes, int protection) {
  if (place != nullptr) return protection == PROT_NONE ? MAP_FAILED : place;
  void* memory = own_memory::map(bytes);
  return memory == nullptr ? MAP_FAILED : memory;
}

int REPLACEMENT(munmap)(void* memory, size_t bytes) {
  own_memory::unmap(memory, bytes);
  return 0;
}

int REPLACEMENT(madvise)(void* memory, size_t bytes, int advice) {
  return advice == MADV_DONTNEED && sys::call(SYS_madvise, memory, bytes, advice) == 0 ? 0 : -1;
}

int REPLACEMENT(pthread_key_create)(pthread_key_t* key, Destructor destructor) {
  *key = 0;
  end_thread = destructor;
  return 0;
}

int REPLACEMENT(pthread_setspecific)(pthread_key_t /*key*/, void* state) {
  thread_state = state;
  return 0;
}

long REPLACEMENT(sysconf)(int name) { return name == _SC_PAGESIZE ? long{kPageBytes} : 1; }

int REPLACEMENT(sched_getaffinity)(pid_t /*process*/, size_t bytes, cpu_set_t* cpus) {
  CPU_ZERO_S(bytes, cpus);
  CPU_SET_S(0, bytes, cpus);
  return 0;
}

int REPLACEMENT(clock_gettime)(clockid_t /*clock*/, timespec* time) {
  *time = {};
  return 0;
}

RETURNS(1, pthread_self)
RETURNS(0, pthread_atfork)
RETURNS(0, pthread_cond_init)
RETURNS(0, pthread_mutex_init)
RETURNS(0, pthread_mutex_lock)
RETURNS(0, pthread_mutex_trylock)
RETURNS(0, pthread_mutex_unlock)
RETURNS(0, pthread_mutexattr_destroy)
RETURNS(0, pthread_mutexattr_init)
RETURNS(0, pthread_mutexattr_settype)
RETURNS(0, sched_getcpu)
RETURNS(0, atexit)
RETURNS(-1, readlink)
RETURNS(-1, sbrk)
RETURNS(-1, syscall)

UNREACHED(_Unwind_Backtrace)
UNREACHED(_Unwind_GetIP)
UNREACHED(dlsym)
UNREACHED(exp)
UNREACHED(log)
UNREACHED(round)
UNREACHED(close)
UNREACHED(creat)
UNREACHED(open)
UNREACHED(getpid)
UNREACHED(gettimeofday)
UNREACHED(mprotect)
UNREACHED(pthread_cond_signal)
UNREACHED(pthread_cond_timedwait)
UNREACHED(pthread_cond_wait)
UNREACHED(pthread_create)
UNREACHED(pthread_getname_np)
UNREACHED(pthread_join)
UNREACHED(pthread_setname_np)
UNREACHED(pthread_sigmask)
UNREACHED(sched_setaffinity)
UNREACHED(sched_yield)
UNREACHED(sigfillset)

}  // extern "C"
}  // namespace g1gc::metadata
