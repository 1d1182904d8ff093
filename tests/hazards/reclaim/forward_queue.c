// Nodes dropped from a queue are reclaimed although each still points to its successor: a single
// dead node taken for live would keep every later one.
#include "hazard.h"

enum { LENGTH = 10000 };

static struct node {
  struct node* next;
  size_t serial;
  char payload[240];
} * head, *tail;

static size_t pushed, popped;

static NOINLINE void push(void) {
  struct node* node = allocate_zeroed(sizeof *node);
  node->serial = pushed++;
  *(tail ? &tail->next : &head) = node;
  tail = node;
}

static size_t leak(void) {
  while (pushed - popped < LENGTH) push();
  if (head->serial != popped++) fail("node %zu was overwritten while still queued", popped - 1);
  head = head->next;
  return sizeof *head;
}

int main(void) { expect_reclaimed(leak, "queue nodes"); }
