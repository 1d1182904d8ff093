// Leaks through several entry points, beside blocks that are freed or stay reachable.
#include <string>
#include <thread>

#include "leak.h"

namespace shop {

struct Item {
  Item* next;
  char name[40];
};

Item* stock;

[[gnu::always_inline]] inline Item* make_item(Item* next) {
  return static_cast<Item*>(used(new Item{next, {}}));  // in make_item
}

NOINLINE void lose_list() {
  Item* list = nullptr;
  for (int count = 0; count < 100; ++count) list = make_item(list);  // in lose_list
}

NOINLINE void lose_buffers() {
  used(strdup("twelve bytes"));
  used(calloc(10, 100));
  used(realloc(used(malloc(10)), 5000));
  used(aligned_alloc(256, 512));
  used(malloc(3'000'000));
}

NOINLINE void keep_and_free() {
  for (int count = 0; count < 1000; ++count) {
    stock = make_item(stock);
    free(used(malloc(count)));
  }
}

}  // namespace shop

int main() {
  shop::keep_and_free();
  std::thread(leak, 7, 300).join();
  shop::lose_list();
  shop::lose_buffers();
  wipe_stack();
  puts("done");
}
