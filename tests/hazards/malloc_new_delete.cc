// Every form of new and delete works, and an impossible request runs the new_handler and then
// throws bad_alloc or returns null.
// cflags: -fsized-deallocation
#include <initializer_list>
#include <new>
#include "hazard.h"

static int handler_calls;

static void give_up_on_third_call() {
  if (++handler_calls == 3) std::set_new_handler(nullptr);
}

template <class Request>
static void expect_refusal(Request request, bool throws) {
  handler_calls = 0;
  std::set_new_handler(give_up_on_third_call);
  try {
    REQUIRE(opaque(request(size_t{1} << 50)) == nullptr && !throws);
  } catch (const std::bad_alloc&) {
    REQUIRE(throws);
  }
  REQUIRE(handler_calls == 3);
}

// `Alignment` is std::align_val_t or nothing.
template <class... Alignment>
static void try_all_forms(size_t size, Alignment... alignment) {
  void* blocks[] = {operator new(size, alignment...),
                    operator new[](size, alignment...),
                    operator new(size, alignment...),
                    operator new[](size, alignment...),
                    operator new(size, alignment..., std::nothrow),
                    operator new[](size, alignment..., std::nothrow)};
  for (unsigned i = 0; i < COUNT(blocks); i++) {
    REQUIRE(blocks[i] &&
            uintptr_t(opaque(blocks[i])) % (size_t{16} * ... * (size_t(alignment) / 16)) == 0);
    fill_block(blocks[i], size, i);
  }
  churn_bytes(32 * MIB);
  for (unsigned i = 0; i < COUNT(blocks); i++) check_block(blocks[i], size, i, "block from new");
  operator delete(blocks[0], alignment...);
  operator delete[](blocks[1], alignment...);
  operator delete(blocks[2], size, alignment...);
  operator delete[](blocks[3], size, alignment...);
  operator delete(blocks[4], alignment..., std::nothrow);
  operator delete[](blocks[5], alignment..., std::nothrow);

  expect_refusal([=](size_t huge) { return operator new(huge, alignment...); }, true);
  expect_refusal([=](size_t huge) { return operator new[](huge, alignment...); }, true);
  expect_refusal([=](size_t huge) { return operator new(huge, alignment..., std::nothrow); },
                 false);
}

int main() {
  for (size_t size : {size_t{32}, size_t{1000}, MIB}) {
    try_all_forms(size);
    try_all_forms(size, std::align_val_t{64});
    try_all_forms(size, std::align_val_t{8192});
  }
}
