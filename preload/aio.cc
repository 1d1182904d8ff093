// POSIX asynchronous I/O. libc's threads, which block every signal, write both a request and its
// buffer, and the signal that announces completion may carry the only pointer to the request.
#include <aio.h>

#include <algorithm>
#include <span>

#include "preload/kept_writable.h"
#include "preload/next.h"
#include "scanner/lent.h"

namespace g1gc::preload {
namespace {

scanner::LoanPlace place_of(const void* request) {
  return {.borrower = scanner::Borrower::kAio, .entry = address_of(request)};
}

template <class Request>
void begin(Request* request) {
  if (request == nullptr) return;
  keep_writable(request, request->aio_buf);
  scanner::lend(place_of(request), address_of(request));
}

}  // namespace

#define G1GC_WRAP_AIO(suffix)                                                               \
  G1GC_WRAPPER int aio_read##suffix(aiocb##suffix* request) noexcept {                      \
    begin(request);                                                                         \
    return G1GC_NEXT(aio_read##suffix)(request);                                            \
  }                                                                                         \
  G1GC_WRAPPER int aio_write##suffix(aiocb##suffix* request) noexcept {                     \
    begin(request);                                                                         \
    return G1GC_NEXT(aio_write##suffix)(request);                                           \
  }                                                                                         \
  G1GC_WRAPPER int aio_fsync##suffix(int operation, aiocb##suffix* request) noexcept {      \
    begin(request);                                                                         \
    return G1GC_NEXT(aio_fsync##suffix)(operation, request);                                \
  }                                                                                         \
  G1GC_WRAPPER int lio_listio##suffix(int mode, aiocb##suffix* const requests[], int count, \
                                      sigevent* event) noexcept {                           \
    for (auto* request : std::span(requests, std::max(count, 0))) begin(request);           \
    return G1GC_NEXT(lio_listio##suffix)(mode, requests, count, event);                     \
  }                                                                                         \
  G1GC_WRAPPER ssize_t aio_return##suffix(aiocb##suffix* request) noexcept {                \
    scanner::lend(place_of(request), 0);                                                    \
    return G1GC_NEXT(aio_return##suffix)(request);                                          \
  }
G1GC_WRAP_AIO()
G1GC_WRAP_AIO(64)

}  // namespace g1gc::preload
