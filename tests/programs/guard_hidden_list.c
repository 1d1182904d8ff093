// An XOR-linked list that fits in the grace survives collections. Freeing it shows that the program
// hides pointers, so reclaiming stops, with one line. Audit mode only counts, and prints nothing.
// env: G1GC_YOUNG=2m
// env: G1GC_YOUNG=2m G1GC_BARRIER=none
// env: G1GC_YOUNG=2m G1GC_FREE=ignore
// env: G1GC_MODE=audit G1GC_STRESS=2m
#include "api.h"

enum { NODES = 1000, NODE_BYTES = 200 };

static NOINLINE uintptr_t* make_list(void) {
  uintptr_t* head = NULL;
  for (unsigned i = NODES; i-- != 0;) {
    uintptr_t* node = allocate(NODE_BYTES + sizeof *node);
    fill_block(node + 1, NODE_BYTES, i);
    *node = (uintptr_t)head;
    if (head) *head ^= (uintptr_t)node;
    head = node;
  }
  return head;
}

static NOINLINE void check_and_free(uintptr_t* node) {
  uintptr_t previous = 0;
  for (unsigned i = 0; i < NODES; i++) {
    check_block(node + 1, NODE_BYTES, i, "list");
    uintptr_t* next = (uintptr_t*)(*node ^ previous);
    previous = (uintptr_t)node;
    free(node);
    node = next;
  }
}

int main(void) {
  bool is_audit = getenv("G1GC_MODE") != NULL;
  uintptr_t* head = make_list();
  scrub();
  litter_all_sizes(is_audit ? 64 * MIB : 8 * MIB, NULL);
  if (is_audit) collect();
  struct g1gc_stats stats = read_stats();
  REQUIRE(count_collections() != 0 && stats.unreachable_bytes >= NODES * NODE_BYTES);

  int ends[2], error_output = dup(STDERR_FILENO);
  REQUIRE(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && close(ends[1]) == 0);
  check_and_free(head);
  litter_all_sizes(48 * MIB, NULL);
  collect();
  REQUIRE(dup2(error_output, STDERR_FILENO) >= 0);

  char said[512] = "";
  ssize_t length = read(ends[0], said, sizeof said - 1);
  if (is_audit) {
    REQUIRE(length == 0);
  } else {
    REQUIRE(strstr(said, "looked unreachable") && strchr(said, '\n') == said + length - 1);
  }
  stats = read_stats();
  REQUIRE(!stats.reclaiming && stats.reclaimed_bytes == 0 &&
          stats.hidden_pointer_frees > NODES / 2);
}
