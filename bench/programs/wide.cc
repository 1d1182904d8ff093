// wide CASE [N]: one dimension at a time, so that a cost that grows faster than the work shows.
#include "bench.h"

#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr size_t kMiB = size_t{1} << 20;
constexpr size_t kPageBytes = 4096;

double start_ms = 0;  // A case moves it past its set-up.

// Keeps the compiler from eliding the allocation.
void* used(void* block) {
  require(block != nullptr, "allocation");
  asm volatile("" : "+r"(block) : : "memory");
  return block;
}

// Replaces blocks of up to 1 KiB at random among 4,096 live ones.
template <class Replace>
void cycle(long rounds, Replace replace) {
  struct Slot {
    void* block = nullptr;
    size_t size = 0;
  };
  std::vector<Slot> slots(std::min(rounds, 4096L));
  uint64_t seed = 1;
  for (long round = 0; round < rounds; ++round) {
    const uint64_t random = next_random(&seed);
    Slot& slot = slots[static_cast<uint32_t>(random >> 32) % slots.size()];
    const size_t size = 1 + random % 1024;
    slot = {used(replace(slot.block, slot.size, size)), size};
    *static_cast<char*>(slot.block) = 1;
  }
  for (const Slot& slot : slots) free(slot.block);
}

void cycle_malloc(long rounds) {
  cycle(rounds, [](void* old, size_t, size_t size) { return free(old), malloc(size); });
}

void cycle_calloc(long rounds) {
  cycle(rounds, [](void* old, size_t, size_t size) { return free(old), calloc(1, size); });
}

void cycle_realloc(long rounds) {
  cycle(rounds, [](void* old, size_t, size_t size) { return realloc(old, size); });
}

void cycle_aligned(long rounds) {
  cycle(rounds, [](void* old, size_t, size_t size) {
    const size_t alignment = size_t{32} << size % 8;
    return free(old), aligned_alloc(alignment, (size + alignment - 1) & -alignment);
  });
}

void cycle_sized_delete(long rounds) {
  cycle(rounds, [](void* old, size_t old_size, size_t size) {
    return operator delete(old, old_size), operator new(size);
  });
}

// Allocates, touches each page of, and frees blocks of one size, up to four at a time.
void one_size(long size) {
  std::vector<char*> blocks(size > 64 * long{kMiB} ? 1 : 4);
  for (long round = 0; round < 4096 * long{kMiB} / std::max(size, 128L); ++round) {
    char*& block = blocks[round & (blocks.size() - 1)];
    free(block);
    block = static_cast<char*>(allocate(size));
    for (long offset = 0; offset < size; offset += kPageBytes) block[offset] = 1;
  }
}

// The same work in all, whatever the number of threads.
void threads(long count) {
  std::vector<std::jthread> workers(count);
  for (std::jthread& worker : workers) worker = std::jthread(cycle_malloc, 20'000'000 / count);
}

void thread_creation(long count) {
  while (count-- > 0) std::thread(cycle_malloc, 50).join();
}

void await(pid_t child) {
  int status = -1;
  require(waitpid(child, &status, 0) == child && status == 0, "child");
}

// The children inherit the preload, so this is what it costs to start a program.
void process_creation(long count) {
  std::array<char, 10> program{"/bin/true"};
  const std::array<char*, 2> arguments{program.data()};
  while (count-- > 0) {
    pid_t child = 0;
    require(!posix_spawn(&child, program.data(), nullptr, nullptr, arguments.data(), environ),
            "spawn");
    await(child);
  }
  FILE* smallest = popen("exec grep VmHWM /proc/self/status", "r");
  long kib = 0;
  require(smallest != nullptr && fscanf(smallest, "VmHWM: %ld", &kib) == 1, "grep");
  pclose(smallest);
  printf("child_kib=%ld ", kib);
}

void fork_large_heap(long mib) {
  std::vector<void*> live(mib * kMiB / 256);
  for (void*& block : live) block = memset(allocate(248), 1, 248);
  start_ms = now_ms();
  for (int round = 0; round < 20; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      cycle_malloc(10'000);
      _exit(0);
    }
    await(child);
  }
}

// The remaining cases set up a burden for the collector, and then time this.
void leak() {
  start_ms = now_ms();
  for (size_t leaked = 0; leaked < 1024 * kMiB; leaked += 128) used(memset(allocate(120), 1, 120));
}

void idle_threads(long count) {
  while (count-- > 0) std::thread([] { pause(); }).detach();
  leak();
}

void** map(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED, "mmap");
  return static_cast<void**>(memory);
}

void mappings(long count) {
  while (count-- > 0) {
    void** pages = map(2 * kPageBytes);
    pages[0] = allocate(32);
    // Keeps the kernel from merging them.
    require(!mprotect(pages + kPageBytes / sizeof *pages, kPageBytes, PROT_NONE), "mprotect");
  }
  leak();
}

void large_roots(long mib) {
  void** words = map(mib * kMiB);
  for (size_t index = 0; index < mib * kMiB / sizeof *words; index += 256) {
    words[index] = allocate(32);
  }
  leak();
}

struct Case {
  std::string_view name;
  void (*run)(long);
  long usual;
};

constexpr std::array kCases{Case{"calloc", cycle_calloc, 20'000'000},
                            Case{"realloc", cycle_realloc, 20'000'000},
                            Case{"aligned", cycle_aligned, 10'000'000},
                            Case{"sized_delete", cycle_sized_delete, 20'000'000},
                            Case{"size", one_size, 64},
                            Case{"threads", threads, 16},
                            Case{"thread_creation", thread_creation, 10'000},
                            Case{"process_creation", process_creation, 1000},
                            Case{"fork", fork_large_heap, 1024},
                            Case{"idle_threads", idle_threads, 1000},
                            Case{"mappings", mappings, 10'000},
                            Case{"roots", large_roots, 1024}};

}  // namespace

int main(int argc, char** argv) {
  for (const Case& one : kCases) {
    if (argc < 2 || one.name != argv[1]) continue;
    start_ms = now_ms();
    one.run(number_arg(argc, argv, 2, one.usual));
    printf("time_ms=%.1f peak_mib=%.1f\n", now_ms() - start_ms, peak_mib());
    return 0;
  }
  fputs("usage: wide CASE [N], where CASE is one of", stderr);
  for (const Case& one : kCases) fprintf(stderr, " %s", one.name.data());
  fputs("\n", stderr);
  return 2;
}
