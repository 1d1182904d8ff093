// The allocator's and the collector's inner loops, each by itself.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>
#include <vector>

#include "heap/blocks.h"
#include "heap/sweep.h"
#include "heap/thread_cache.h"
#include "scanner/tracer.h"

namespace g1gc {
namespace {

using heap::ThreadCache;

void* allocate(size_t size) {
  void* block = ThreadCache::try_allocate(size);
  return block != nullptr ? block : heap::allocate({.size = size});
}

void release(void* block) {
  if (!ThreadCache::try_free(block)) heap::free_block(block);
}

// A batch of one stays on the fast paths. Large ones refill and flush the cache.
void allocate_and_free(benchmark::State& state) {
  ThreadCache::renew_budget(INT64_MAX);
  std::vector<void*> blocks(state.range(1));
  const size_t size = state.range(0);
  while (state.KeepRunningBatch(state.range(1))) {
    for (void*& block : blocks) block = allocate(size);
    benchmark::ClobberMemory();
    for (void* block : blocks) release(block);
  }
}
BENCHMARK(allocate_and_free)->ArgNames({"bytes", "batch"})->ArgsProduct({{24, 1000}, {1, 10'000}});

void filter(benchmark::State& state) {
  std::vector<uintptr_t> words(4 * kKiB, 0x2020'2020'2020'2020);
  for (size_t index = 0; index < words.size(); index += state.range(1)) {
    words[index] = address_map::kHeap.begin;
  }
  const Range range = Range::of(words.data(), words.size() * sizeof(uintptr_t));
  std::vector<scanner::Candidate> candidates(scanner::max_candidates(range.bytes()));
  const scanner::Filter version = scanner::supported_filters()[state.range(0)];
  while (state.KeepRunning()) benchmark::DoNotOptimize(version({&range, 1}, candidates.data()));
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(range.bytes()));
}
BENCHMARK(filter)
    ->ArgNames({"version", "words_per_pointer"})
    ->ArgsProduct({benchmark::CreateDenseRange(
                       0, static_cast<int>(scanner::supported_filters().size()) - 1, 1),
                   {2, 512}});

// A binary tree, whose nodes lie in breadth-first order or at random.
class Tree {
 public:
  static constexpr size_t kNodes = 1 << 20;

  explicit Tree(bool is_shuffled) : nodes_(kNodes) {
    for (void*& node : nodes_) node = heap::allocate({.size = 24, .fill = heap::Fill::kZero});
    if (is_shuffled) std::ranges::shuffle(nodes_, std::mt19937_64(kNodes));
    for (size_t index = 1; index < kNodes; ++index) {
      static_cast<void**>(nodes_[(index - 1) / 2])[index % 2] = nodes_[index];
    }
  }
  ~Tree() { std::ranges::for_each(nodes_, release); }
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  void mark() {
    trace_.run(gang_, 1, [&](scanner::Tracer& tracer) {
      tracer.scan(Range::of(nodes_.data(), sizeof(void*)));
    });
  }

  static void sweep() {
    heap::for_each_span(heap::unit_flag::kInUse,
                        [](heap::Span& span) { heap::sweep_span(span, {heap::Generation::kAll}); });
  }

 private:
  std::vector<void*> nodes_;
  scanner::Gang gang_;
  scanner::Trace trace_{scanner::Target::kAll};
};

void trace(benchmark::State& state) {
  Tree tree(state.range(0) != 0);
  while (state.KeepRunningBatch(Tree::kNodes)) {
    tree.mark();
    state.PauseTiming();
    Tree::sweep();
    state.ResumeTiming();
  }
}
BENCHMARK(trace)->ArgName("shuffled")->Arg(0)->Arg(1);

void sweep(benchmark::State& state) {
  Tree tree(false);
  while (state.KeepRunningBatch(Tree::kNodes)) {
    state.PauseTiming();
    tree.mark();
    state.ResumeTiming();
    Tree::sweep();
  }
}
BENCHMARK(sweep)->Iterations(32 * Tree::kNodes);

}  // namespace
}  // namespace g1gc
