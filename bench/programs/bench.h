// Helpers for the benchmark programs. Each program knows only malloc and free,
// checks its own data, and prints one line of key=value figures.
#pragma once
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double now_ms(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

static inline uint64_t next_random(uint64_t* state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15u;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
  z = (z ^ z >> 27) * 0x94d049bb133111ebu;
  return z ^ z >> 31;
}

static inline void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  exit(1);
}

static inline void* allocate(size_t size) {
  void* block = malloc(size);
  require(block != NULL, "malloc");
  __asm__ volatile("" : "+r"(block));  // keeps the compiler from eliding the allocation
  return block;
}

static inline long number_arg(int argc, char** argv, int index, long fallback) {
  return index < argc ? atol(argv[index]) : fallback;
}

// A "Name: N kB" line of a /proc file, in MiB.
static inline double proc_mib(const char* path, const char* name) {
  FILE* file = fopen(path, "r");
  require(file != NULL, path);
  char line[256];
  double kib = 0;
  while (fgets(line, sizeof line, file))
    if (!strncmp(line, name, strlen(name))) kib = atof(line + strlen(name));
  fclose(file);
  return kib / 1024;
}

static inline double peak_mib(void) { return proc_mib("/proc/self/status", "VmHWM:"); }
