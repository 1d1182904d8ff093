// A linked list of ten million nodes survives collections, without overflowing anyone's stack.
#include "hazard.h"

enum { NODES = 10000000 };

struct node {
  struct node* next;
  size_t index;
};

int main(void) {
  struct node* head = NULL;
  for (size_t i = 0; i < NODES; i++) {
    struct node* node = allocate(sizeof *node);
    *node = (struct node){head, i};
    head = node;
  }
  churn();
  for (size_t i = NODES; i-- > 0; head = head->next)
    if (!head || head->index != i) fail("list node %zu was overwritten", i);
}
