// mark tree|random|text [LIVE_MIB]: the time of one full collection over a heap that is all live.
// Asks through g1gc_collect or GC_gcollect, whichever the preloaded library has.
#include "bench.h"

#include <dlfcn.h>

struct node {
  struct node* edges[2];
  uint64_t payload[2];
};
enum { TEXT_BYTES = 1024 };

static struct node* volatile root;

// Links the nodes as a complete binary tree, in allocation order or in a shuffled one.
static void build_nodes(size_t count, int shuffled, int with_text) {
  struct node** nodes = allocate(count * sizeof *nodes);
  uint64_t seed = 1;
  for (size_t i = 0; i < count; i++) {
    struct node* n = allocate(sizeof *n);
    *n = (struct node){.payload = {i, 0}};
    if (with_text) n->payload[1] = (uintptr_t)memset(allocate(TEXT_BYTES), 'x', TEXT_BYTES);
    size_t place = shuffled ? next_random(&seed) % (i + 1) : i;
    nodes[i] = nodes[place];
    nodes[place] = n;
  }
  for (size_t i = 1; i < count; i++) nodes[(i - 1) / 2]->edges[(i - 1) % 2] = nodes[i];
  root = nodes[0];
  explicit_bzero(nodes, count * sizeof *nodes);
  free(nodes);
}

static size_t count_nodes(const struct node* n) {
  return n ? 1 + count_nodes(n->edges[0]) + count_nodes(n->edges[1]) : 0;
}

int main(int argc, char** argv) {
  const char* shape = argc > 1 ? argv[1] : "tree";
  int with_text = !strcmp(shape, "text");
  size_t count =
      (number_arg(argc, argv, 2, 512) << 20) / (sizeof(struct node) + with_text * TEXT_BYTES);
  void (*collect)(void) = dlsym(RTLD_DEFAULT, "g1gc_collect");
  if (!collect) collect = dlsym(RTLD_DEFAULT, "GC_gcollect");
  require(collect != NULL, "no collector is preloaded");
  build_nodes(count, !strcmp(shape, "random"), with_text);

  double best = 1e18;
  for (int round = 0; round < 3; round++) {
    double start = now_ms();
    collect();
    if (now_ms() - start < best) best = now_ms() - start;
  }
  for (size_t i = 0; i < count / 8; i++)
    memset(allocate(sizeof(struct node)), 0, sizeof(struct node));
  require(count_nodes(root) == count, "graph");
  printf("time_ms=%.1f peak_mib=%.0f\n", best, peak_mib());
}
