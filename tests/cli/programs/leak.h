// What the programs in this folder share.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

// Keeps the compiler from removing the allocation.
static inline void* used(void* block) {
  __asm__ volatile("" : : "r"(block) : "memory");
  return block;
}

// Dead frames would keep the last leaks reachable.
static NOINLINE void wipe_stack(void) {
  char area[32 * 1024];
  explicit_bzero(area, sizeof area);
}

static NOINLINE void leak(int blocks, size_t bytes) {
  while (blocks-- > 0) used(malloc(bytes));
  wipe_stack();
}

static inline void require_success(pid_t child) {
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}
