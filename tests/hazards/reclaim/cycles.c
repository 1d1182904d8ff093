// Dropped rings of doubly linked nodes are reclaimed.
#include "hazard.h"

enum { RING_LENGTH = 100 };

struct node {
  struct node *next, *previous;
  char payload[112];
};

static size_t leak(void) {
  struct node* first = allocate_zeroed(sizeof *first);
  first->next = first->previous = first;
  for (int i = 1; i < RING_LENGTH; i++) {
    struct node* node = allocate(sizeof *node);
    *node = (struct node){.next = first, .previous = first->previous};
    first->previous->next = node;
    first->previous = node;
  }
  opaque(first);
  return RING_LENGTH * sizeof *first;
}

int main(void) { expect_reclaimed(leak, "cycles"); }
