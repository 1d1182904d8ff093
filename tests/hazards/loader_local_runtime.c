// A C program opens the C++ runtime with RTLD_LOCAL, and its operator new still fails properly.
#include "hazard.h"

typedef void (*Handler)(void);
static Handler (*set_new_handler)(Handler);
static int handler_calls;

static void give_up(void) {
  handler_calls++;
  set_new_handler(NULL);
}

int main(void) {
  void* runtime = dlopen("libstdc++.so.6", RTLD_NOW | RTLD_LOCAL);
  REQUIRE(runtime && (set_new_handler = dlsym(runtime, "_ZSt15set_new_handlerPFvvE")));
  // operator new(size_t, const std::nothrow_t&), which has to catch what the plain form throws
  void* (*new_or_null)(size_t, void*) = dlsym(RTLD_DEFAULT, "_ZnwmRKSt9nothrow_t");
  if (!new_or_null) new_or_null = dlsym(runtime, "_ZnwmRKSt9nothrow_t");
  set_new_handler(give_up);
  REQUIRE(new_or_null(100, runtime) != NULL);
  REQUIRE(new_or_null((size_t)1 << 50, runtime) == NULL && handler_calls == 1);
}
