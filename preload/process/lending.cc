// Calls that leave a pointer with the kernel until a later call takes it back.
#include <sys/epoll.h>
#include <sys/uio.h>

#include <csignal>
#include <ctime>
#include <span>

#include "base/syscall.h"
#include "collectors/control.h"
#include "preload/next.h"
#include "preload/process/call.h"
#include "scanner/lent.h"
#include "scanner/roots/io_uring.h"
#include "scanner/roots/kernel_aio.h"

namespace g1gc::preload {
namespace {

using scanner::Borrower;
using scanner::lend;
using scanner::LoanPlace;

// The loan comes first, since another thread may get the event and change the entry before this
// call returns.
long control_epoll(const Call& call) {
  const auto* event = call.pointer<epoll_event>(3);
  const bool removes = call.integer(1) == EPOLL_CTL_DEL;
  if (!removes && event == nullptr) return call.perform();
  const LoanPlace place{.borrower = Borrower::kEpoll,
                        .owner = static_cast<uint32_t>(call.integer(0)),
                        .entry = static_cast<uint32_t>(call.integer(2))};
  const volatile uintptr_t previous = lend(place, removes ? 0 : event->data.u64);
  const long result = call.perform();
  if (result != 0) {
    lend(place, previous);
  } else if (call.integer(1) == EPOLL_CTL_ADD) {
    scanner::lend_to_orphaned_entry(previous);
  }
  return result;
}

uintptr_t value_of(const sigevent* event) {
  return event == nullptr ? 0 : address_of(event->sigev_value.sival_ptr);
}

// A signal that was sent already outlives its source.
void replace_notification(Borrower borrower, uint64_t source, const sigevent* event) {
  scanner::lend_to_signal(scanner::kAnySignal,
                          lend({.borrower = borrower, .entry = source}, value_of(event)));
}

void note_registration(int operation, uintptr_t data, uint32_t count) {
  if (operation == IORING_REGISTER_BUFFERS) note_pinned({pointer_to<iovec>(data), count});
  if (operation == IORING_REGISTER_BUFFERS2) {
    const auto& request = *pointer_to<io_uring_rsrc_register>(data);
    note_pinned({pointer_to<iovec>(request.data), request.nr});
  }
  if (operation == IORING_REGISTER_BUFFERS_UPDATE) {
    const auto& request = *pointer_to<io_uring_rsrc_update2>(data);
    note_pinned({pointer_to<iovec>(request.data), request.nr});
  }
}

// What can be recorded once the kernel has found the arguments good.
void note_success(const Call& call, long result) {
  switch (call.number) {
    case SYS_io_uring_setup:
      check_ring_flags(call.pointer<io_uring_params>(1)->flags);
      return scanner::io_uring::note_setup(static_cast<int>(result),
                                           *call.pointer<io_uring_params>(1));
    case SYS_timer_create:
      return replace_notification(Borrower::kTimer, *call.pointer<int>(2),
                                  call.pointer<sigevent>(1));
    case SYS_timer_delete:
      return replace_notification(Borrower::kTimer, call.integer(0), nullptr);
    case SYS_mq_notify:
      return replace_notification(Borrower::kMessageQueue, call.integer(0),
                                  call.pointer<sigevent>(1));
    case SYS_io_setup:
      return scanner::kernel_aio::note_setup(*call.pointer<aio_context_t>(1));
    default:
      return note_registration(call.integer(1), call.word(2), call.integer(3));
  }
}

}  // namespace

void check_ring_flags(uint32_t setup_flags) {
  constexpr uint32_t kInProgramMemory = 1 << 14;  // IORING_SETUP_NO_MMAP
  if ((setup_flags & kInProgramMemory) != 0 && can_reach_collector()) {
    collectors::stop_reclaiming("the program keeps an io_uring in its own memory");
  }
}

std::optional<long> make_lending_call(const Call& call) {
  switch (call.number) {
    case SYS_epoll_ctl:
      return control_epoll(call);
    case SYS_io_uring_enter:
      scanner::io_uring::observe(call.integer(0));
      return std::nullopt;  // It may block, which the caller knows how to do.
    case SYS_set_robust_list:
      scanner::lend_for_thread(scanner::ThreadLoan::kRobustList, call.pointer<void>(0));
      return std::nullopt;
    case SYS_set_tid_address:
      scanner::lend_for_thread(scanner::ThreadLoan::kIdAddress, call.pointer<void>(0));
      return std::nullopt;
    case SYS_io_destroy:
      scanner::kernel_aio::note_destroyed(call.word(0));
      return std::nullopt;
    case SYS_io_submit:
      if (call.arguments[1] <= 0 || call.word(2) == 0) return std::nullopt;
      return scanner::kernel_aio::observe(call.word(0), {call.pointer<iocb*>(2), call.word(1)},
                                          [&] { return call.perform(); });
    case SYS_mq_notify:
      // Our thread starts by closing its copies of the descriptors, which would cancel the request.
      if (call.word(1) != 0 && can_reach_collector()) collectors::start_threads();
      [[fallthrough]];
    case SYS_timer_create:
    case SYS_timer_delete:
    case SYS_io_setup:
    case SYS_io_uring_setup:
    case SYS_io_uring_register: {
      const long result = call.perform();
      if (result >= 0) note_success(call, result);
      return result;
    }
    default:
      return std::nullopt;
  }
}

}  // namespace g1gc::preload

namespace preload = g1gc::preload;

G1GC_WRAPPER int timer_create(clockid_t clock, sigevent* event, timer_t* timer) noexcept {
  const int result = G1GC_NEXT(timer_create)(clock, event, timer);
  if (result == 0)
    preload::replace_notification(preload::Borrower::kTimer, g1gc::address_of(*timer), event);
  return result;
}

G1GC_WRAPPER int timer_delete(timer_t timer) noexcept {
  const int result = G1GC_NEXT(timer_delete)(timer);
  if (result == 0)
    preload::replace_notification(preload::Borrower::kTimer, g1gc::address_of(timer), nullptr);
  return result;
}
