// A context is the address of its ring of completions. The ring has room for every request in
// flight, so looking at it before each submission misses nothing.
#include "scanner/roots/kernel_aio.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/page_vector.h"
#include "scanner/fault_guard.h"
#include "scanner/roots/loans.h"
#include "scanner/roots/requests.h"

namespace g1gc::scanner::kernel_aio {
namespace {

// The kernel's struct aio_ring. The events follow it.
struct Ring {
  uint32_t id;
  uint32_t capacity;
  uint32_t head;
  std::atomic<uint32_t> tail;
  std::array<uint32_t, 4> description;
};

struct Context {
  aio_context_t address = 0;
  uint32_t reaped = 0;
};

constinit PageVector<Context> contexts;

Context* find(aio_context_t address) {
  return std::find_if(contexts.begin(), contexts.end(),
                      [&](Context& one) { return one.address == address; });
}

void reap(Context& context) {
  const Ring& ring = *pointer_to<Ring>(context.address);
  const std::span events(pointer_to<io_event>(context.address + sizeof ring), ring.capacity);
  for (const uint32_t tail = ring.tail; tail < events.size() && context.reaped != tail;) {
    requests::note_finished(context.address, events[context.reaped].obj);
    context.reaped = (context.reaped + 1) % events.size();
  }
}

}  // namespace

void note_setup(aio_context_t context) {
  note_destroyed(context);  // The child of a fork has lost its parent's.
  const loans::Access access;
  if (!contexts.push_back({context})) loans::note_lost();
}

void note_destroyed(aio_context_t context) {
  const loans::Access access;
  if (Context* found = find(context); found != contexts.end()) {
    *found = contexts.back();
    contexts.truncate(contexts.size() - 1);
    requests::forget(context);
  }
}

long observe(aio_context_t context, std::span<iocb* const> requests, FunctionRef<long()> submit) {
  bool is_known = false;
  {
    const loans::Access access;
    Context* found = find(context);
    is_known = found != contexts.end();
    if (is_known) reap(*found);
    for (const iocb* request : requests.first(is_known ? requests.size() : 0)) {
      if (request == nullptr) continue;
      const std::array<uintptr_t, 2> words{request->aio_data, request->aio_buf};
      requests::note_submitted(context, address_of(request), words);
    }
  }
  const long result = submit();
  if (const auto taken = static_cast<size_t>(std::max(result, 0L));
      is_known && taken < requests.size()) {
    const loans::Access access;
    for (const iocb* request : requests.subspan(taken))
      requests::note_finished(context, address_of(request));
  }
  return result;
}

void reap_all() {
  for (Context& context : contexts) static_cast<void>(run_guarded([&] { reap(context); }));
}

}  // namespace g1gc::scanner::kernel_aio
