// trees [DEPTH] [THREADS]: short-lived binary trees beside one long-lived tree. Never frees.
#include "bench.h"

#include <pthread.h>

struct node {
  struct node *left, *right;
};

static long max_depth, threads;

static struct node* build(int depth) {
  struct node* n = allocate(sizeof *n);
  n->left = depth ? build(depth - 1) : NULL;
  n->right = depth ? build(depth - 1) : NULL;
  return n;
}

static long count(const struct node* n) { return n ? 1 + count(n->left) + count(n->right) : 0; }

static void* work(void* unused) {
  for (int depth = 4; depth <= max_depth; depth += 4)
    for (long i = 0; i < (16L << (max_depth - depth)) / threads; i++)
      require(count(build(depth)) == (2L << depth) - 1, "short-lived tree");
  return unused;
}

int main(int argc, char** argv) {
  max_depth = number_arg(argc, argv, 1, 20);
  threads = number_arg(argc, argv, 2, 1);
  double start = now_ms();
  struct node* kept = build(max_depth + 1);
  pthread_t others[threads];
  for (long t = 1; t < threads; t++)
    require(!pthread_create(&others[t], NULL, work, NULL), "thread");
  work(NULL);
  for (long t = 1; t < threads; t++) pthread_join(others[t], NULL);
  require(count(kept) == (4L << max_depth) - 1, "long-lived tree");
  printf("time_ms=%.0f peak_mib=%.0f\n", now_ms() - start, peak_mib());
}
