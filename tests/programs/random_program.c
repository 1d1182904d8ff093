// Threads allocate, link, drop, free, resize and fork at random, and check the real graph against
// a shadow that holds no pointer. Nothing reachable may be lost, and the garbage must come back.
//
//   random_program [SEED [STEPS]]
//
// env: G1GC_GRACE=0 G1GC_YOUNG=2m
// env: G1GC_STRESS=1m G1GC_VERIFY=on
// env: G1GC_STRESS=1m G1GC_VERIFY=on G1GC_MARKING=snapshot G1GC_MAX_TENURING=2
// env: G1GC_STRESS=2m G1GC_VERIFY=on G1GC_BARRIER=none
// env: G1GC_STRESS=2m G1GC_VERIFY=on G1GC_BARRIER=mprotect
// env: G1GC_STRESS=1m G1GC_COLLECTOR=cms G1GC_MAX_TENURING=1 G1GC_THREADS=4
// env: G1GC_STRESS=1m G1GC_COLLECTOR=parallel G1GC_FREE=ignore
// env: G1GC_STRESS=1m G1GC_COLLECTOR=serial
// env: G1GC_STRESS=1m G1GC_COMPACT=on
#include <malloc.h>
#include <stddef.h>

#include "api.h"

enum {
  THREADS = 3,
  GRAPHS = 4,
  LINKS = 4,
  ROOTS = 512,
  MOST_NODES = 1 << 18,
  NONE = 0,
  IN_HEAP = 1
};

// How a link points at its node. Each is a form that the collector promises to understand.
enum form { START, INTERIOR, PAST_END, BEFORE, TAGGED, FORMS };

// Packed, so that links lie at odd offsets, and some across pages.
struct __attribute__((packed)) node {
  uint32_t id;
  char gap;
  uintptr_t links[LINKS];
  unsigned char payload[];
};

struct shadow_link {
  uint32_t target;
  uint32_t form;
};

struct shadow_node {
  uint32_t bytes;
  uint32_t referrers;  // Dead ones too, so it errs towards never freeing.
  uint32_t visit;
  struct shadow_link links[LINKS];
};

// Any thread works on any graph, under its lock, so blocks pass between threads.
struct graph {
  pthread_mutex_t lock;
  uintptr_t* roots;
  struct shadow_link shadow_roots[ROOTS];
  struct shadow_node* nodes;
  uint32_t node_count;
  uint32_t visit;
};

// A word that holds a link, and its shadow.
struct place {
  void* word;
  struct shadow_link* shadow;
};

static struct graph graphs[GRAPHS];
static uint64_t seed = 1;
static size_t steps = 60000;

static uintptr_t offset_of(enum form form, size_t bytes) {
  const uintptr_t offsets[FORMS] = {0, bytes / 2, bytes, (uintptr_t)-8, (uintptr_t)0x1abcd << 47};
  return offsets[form];
}

// Large blocks are filled only in part, which keeps the steps short.
static size_t payload_bytes(size_t bytes) {
  return bytes - sizeof(struct node) < 256 ? bytes - sizeof(struct node) : 256;
}

static struct place link_of(struct graph* graph, struct node* node, size_t index) {
  return (struct place){(char*)node + offsetof(struct node, links) + index * sizeof(uintptr_t),
                        &graph->nodes[node->id].links[index]};
}

static struct node* follow(struct graph* graph, struct place place) {
  uint32_t id = place.shadow->target;
  if (id == NONE) return NULL;
  uintptr_t word;
  memcpy(&word, place.word, sizeof word);
  struct node* node = (struct node*)(word - offset_of(place.shadow->form, graph->nodes[id].bytes));
  if (malloc_usable_size(node) < graph->nodes[id].bytes || node->id != id)
    fail("seed %lu: node %u at %p was lost", seed, id, (void*)node);
  return node;
}

static void store(struct graph* graph, struct place place, struct node* node, enum form form) {
  // From a block, such a pointer might lie in that block itself, and then holds no other.
  bool is_outside_heap =
      graph != &graphs[IN_HEAP] &&
      (uintptr_t)place.word - (uintptr_t)graph->roots < ROOTS * sizeof(uintptr_t);
  if (form == BEFORE && !is_outside_heap) form = START;
  uint32_t id = node ? node->id : NONE;
  uintptr_t word = node ? (uintptr_t)node + offset_of(form, graph->nodes[id].bytes) : 0;
  memcpy(place.word, &word, sizeof word);
  graph->nodes[place.shadow->target].referrers--;
  graph->nodes[id].referrers++;
  *place.shadow = (struct shadow_link){id, form};
}

static struct place wander(struct graph* graph, uint64_t* random) {
  size_t root = next_random(random) % ROOTS;
  struct place place = {&graph->roots[root], &graph->shadow_roots[root]};
  while (next_random(random) % 8 != 0) {
    struct node* node = follow(graph, place);
    if (!node) break;
    place = link_of(graph, node, next_random(random) % LINKS);
  }
  return place;
}

static size_t draw_size(uint64_t* random) {
  uint64_t kind = next_random(random) % 1024;
  size_t most = kind == 0 ? MIB : kind < 32 ? 16 * KIB : 256;
  return sizeof(struct node) + next_random(random) % most;
}

static struct node* label(struct graph* graph, struct node* node, size_t bytes) {
  graph->nodes[node->id].bytes = bytes;
  fill_block(node->payload, payload_bytes(bytes), node->id);
  return node;
}

// The new node takes over what the place held, so the graph grows deep.
static void insert(struct graph* graph, struct place place, uint64_t* random) {
  if (graph->node_count + 1 == MOST_NODES) return;
  size_t bytes = draw_size(random);
  struct node* node = memset(allocate(bytes), 0, sizeof *node);
  node->id = ++graph->node_count;
  label(graph, node, bytes);
  store(graph, link_of(graph, node, 0), follow(graph, place), START);
  store(graph, place, node, next_random(random) % FORMS);
}

static void change(struct graph* graph, uint64_t* random) {
  struct place place = wander(graph, random);
  struct node* node = follow(graph, place);
  bool is_sole_referrer = node && graph->nodes[node->id].referrers == 1;
  uint64_t action = next_random(random) % 16;
  if (action < 9) {
    insert(graph, place, random);
  } else if (action < 11) {
    store(graph, wander(graph, random), node, next_random(random) % FORMS);
  } else if (action < 12) {  // A move, which is what a concurrent marker can miss.
    store(graph, place, NULL, START);
    store(graph, wander(graph, random), node, next_random(random) % FORMS);
  } else if (action < 13) {
    store(graph, place, NULL, START);
  } else if (action < 15 && is_sole_referrer) {  // The word is left dangling.
    *place.shadow = (struct shadow_link){NONE, START};
    free(node);
  } else if (is_sole_referrer) {
    size_t bytes = draw_size(random);
    store(graph, place, label(graph, realloc(node, bytes), bytes), START);
  }
}

static void check_graph(struct graph* graph) {
  struct place* pending = allocate(((size_t)graph->node_count * LINKS + ROOTS) * sizeof *pending);
  size_t count = 0;
  for (; count < ROOTS; count++)
    pending[count] = (struct place){&graph->roots[count], &graph->shadow_roots[count]};
  graph->visit++;
  while (count != 0) {
    struct node* node = follow(graph, pending[--count]);
    if (!node || graph->nodes[node->id].visit == graph->visit) continue;
    graph->nodes[node->id].visit = graph->visit;
    check_block(node->payload, payload_bytes(graph->nodes[node->id].bytes), node->id, "payload");
    for (size_t i = 0; i < LINKS; i++) pending[count++] = link_of(graph, node, i);
  }
  free(pending);
}

static void go_on_in_child(struct graph* graph, uint64_t random) {
  pid_t child = fork();
  if (child == 0) {
    for (size_t step = 0; step < 6000; step++) change(graph, &random);
    collect();
    check_graph(graph);
    _exit(0);
  }
  expect_exit(child, 0, "fork");
}

static void* run_thread(void* index) {
  uint64_t random = (seed * THREADS + (uintptr_t)index) * 0x9e3779b97f4a7c15 | 1;
  size_t fork_step = next_random(&random) % steps;
  for (size_t step = 0; step < steps; step++) {
    struct graph* graph = &graphs[next_random(&random) % GRAPHS];
    pthread_mutex_lock(&graph->lock);
    change(graph, &random);
    if (step % 16384 == 0) check_graph(graph);
    if (step == fork_step) go_on_in_child(graph, random);
    pthread_mutex_unlock(&graph->lock);
  }
  return NULL;
}

// Each kind of root: data, the heap, a small mapping, and one large enough to be tracked.
static NOINLINE void make_graphs(void) {
  static uintptr_t data[ROOTS];
  char* large = memset(map_anonymous(8 * MIB, MAP_PRIVATE), 1, 8 * MIB);
  graphs[0].roots = data;
  graphs[IN_HEAP].roots = allocate_zeroed(sizeof data);
  graphs[2].roots = map_anonymous(sizeof data, MAP_PRIVATE);
  graphs[3].roots = (uintptr_t*)(large + MIB + PAGE / 2);
  for (size_t i = 0; i < GRAPHS; i++) {
    pthread_mutex_init(&graphs[i].lock, NULL);
    graphs[i].nodes = map_anonymous(MOST_NODES * sizeof(struct shadow_node), MAP_PRIVATE);
  }
}

static NOINLINE void* run_program(void* unused) {
  pthread_t threads[THREADS];
  for (uintptr_t i = 0; i < THREADS; i++) threads[i] = start_thread(run_thread, (void*)i);
  for (size_t i = 0; i < THREADS; i++) join_thread(threads[i]);
  REQUIRE(count_collections() >= 4);
  collect();
  for (size_t i = 0; i < GRAPHS; i++) {
    check_graph(&graphs[i]);
    memset(graphs[i].roots, 0, ROOTS * sizeof(uintptr_t));
  }
  return unused;
}

int main(int count, char** arguments) {
  if (count > 1) seed = strtoull(arguments[1], NULL, 0);
  if (count > 2) steps = strtoull(arguments[2], NULL, 0);
  make_graphs();
  join_thread(start_thread(run_program, NULL));
  collect();
  struct g1gc_stats stats = read_stats();
  REQUIRE(stats.reclaiming && stats.hidden_pointer_frees == 0 && stats.invalid_frees == 0);
  if (stats.used_bytes > stats.allocated_bytes / 16)
    fail("seed %lu: %lu of %lu bytes remain", seed, stats.used_bytes, stats.allocated_bytes);
}
