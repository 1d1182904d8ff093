// A stop signal that is pending at exec would kill the new program, and a snapshot process would
// become its child.
#include <alloca.h>
#include <unistd.h>

#include <cstdarg>

#include "collectors/control.h"
#include "preload/next.h"
#include "preload/process/call.h"

namespace g1gc::preload {
namespace {

template <class Exec>
long exec_quietly(Exec exec) {
  if (!can_reach_collector()) return exec();
  const collectors::Quiescence quiet;
  return exec();
}

// Gathers the arguments up to the null one, which `rest` is left just past.
template <class Exec>
int exec_list(const char* first, va_list rest, Exec exec) {
  size_t count = 1;
  va_list counted;
  va_copy(counted, rest);
  for (const char* argument = first; argument != nullptr; ++count)
    argument = va_arg(counted, char*);
  va_end(counted);
  auto** vector = static_cast<char**>(alloca(count * sizeof(char*)));
  vector[0] = const_cast<char*>(first);
  for (size_t index = 1; index < count; ++index) vector[index] = va_arg(rest, char*);
  return static_cast<int>(exec_quietly([&] { return exec(vector); }));
}

}  // namespace

long make_exec_call(const Call& call) {
  return exec_quietly([&] { return call.perform(); });
}

}  // namespace g1gc::preload

#define G1GC_WRAP_LIST(name, exec_vector)                                                  \
  G1GC_WRAPPER int name(const char* path, const char* first, ...) noexcept {               \
    va_list rest;                                                                          \
    va_start(rest, first);                                                                 \
    const int result =                                                                     \
        g1gc::preload::exec_list(first, rest, [&](char** vector) { return exec_vector; }); \
    va_end(rest);                                                                          \
    return result;                                                                         \
  }

G1GC_WRAP_LIST(execl, G1GC_NEXT(execv)(path, vector))
G1GC_WRAP_LIST(execlp, G1GC_NEXT(execvp)(path, vector))
G1GC_WRAP_LIST(execle, G1GC_NEXT(execve)(path, vector, va_arg(rest, char**)))
