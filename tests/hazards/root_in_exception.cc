// An exception, and what it points to, stays alive during unwinding and while it is being handled
// without a name.
#include "hazard.h"

struct Error {
  void* parcel;
};

struct ChurnWhenUnwound {
  ~ChurnWhenUnwound() { churn(); }
};

static NOINLINE void throw_error() { throw Error{make_parcel(1)}; }

static NOINLINE void unwind_slowly() {
  ChurnWhenUnwound guard;
  throw_error();
}

static NOINLINE void handle_slowly() {
  try {
    unwind_slowly();
  } catch (...) {
    churn();
    throw;
  }
}

int main() {
  try {
    handle_slowly();
  } catch (const Error& error) {
    check_parcel(error.parcel, 1, "held by an exception");
    return 0;
  }
  fail("the exception was lost");
}
