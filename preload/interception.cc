#include "preload/interception.h"

#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <span>
#include <tuple>

#include "base/no_stop.h"
#include "base/signals.h"
#include "collectors/control.h"
#include "preload/next.h"
#include "preload/process_calls.h"
#include "scanner/blocking.h"
#include "scanner/fault_guard.h"
#include "scanner/lent.h"
#include "scanner/signal_masks.h"
#include "scanner/stop_signal.h"

namespace g1gc::preload {
namespace {

using Call = FunctionRef<long()>;

void lend_message(int descriptor, const msghdr& message, size_t bytes) {
  scanner::lend_written(descriptor, {message.msg_iov, message.msg_iovlen}, bytes);
}

G1GC_NOINLINE long call_with_buffers_open(Output output, const Arguments& arguments, Call call) {
  if (!scanner::tracks_kernel_buffers()) buffers_are_untracked = true;
  const scanner::KernelCallScope scope({output, arguments});
  return call();
}

// Another preload's function may allocate or take locks, so it cannot count as stopped.
G1GC_ALWAYS_INLINE long make_call(Care care, const void* function, const Arguments& arguments,
                                  Call call) {
  const auto blocked = [&] { return scanner::run_blocked(call); };
  const Call chosen = care.blocks && is_in_libc(function) ? Call(blocked) : call;
  const long result = buffers_are_untracked.load(std::memory_order_relaxed)
                          ? chosen()
                          : call_with_buffers_open(care.output, arguments, chosen);
  // No transfer exceeds an int, and sendmmsg returns one.
  if (static_cast<int>(result) > 0) lend_sent(care.sends, arguments, result);
  return result;
}

G1GC_NOINLINE long call_with_signal_set(Care care, const void* function, Arguments& arguments,
                                        Call call) {
  const bool is_mask = care.mask != Care::kNone;
  long& argument = arguments[is_mask ? care.mask : care.awaited];
  sigset_t set{};
  if (argument != 0) {
    const SignalMask omitted =
        is_mask ? scanner::reserved_signals() : signal_bit(scanner::kStopSignal);
    set.__val[0] = *pointer_to<SignalMask>(argument) & ~omitted;
    argument = sys::to_word(&set);
  }
  const SignalMask awaited = is_mask ? 0 : set.__val[0];
  for (const int error = errno;; errno = error) {
    const uint32_t movements = scanner::stray_movements(awaited);
    const long result = make_call(care, function, arguments, call);
    const bool is_interrupted = static_cast<int>(result) == -1 && errno == EINTR;
    if (!is_interrupted || scanner::stray_movements(awaited) == movements) return result;
  }
}

G1GC_NOINLINE long call_without_snapshot(Care care, const void* function,
                                         const Arguments& arguments, Call call) {
  const collectors::NoSnapshot hidden;
  return make_call(care, function, arguments, call);
}

G1GC_ALWAYS_INLINE long dispatch(Care care, const void* function, Arguments& arguments, Call call) {
  if (care.mask != Care::kNone || care.awaited != Care::kNone) {
    return call_with_signal_set(care, function, arguments, call);
  }
  if (care.is_ioctl && _IOC_TYPE(arguments[1]) == UFFDIO)
    note_userfaultfd_request(arguments[1], arguments[2]);
  if (care.wait_options != Care::kNone && !NoStop::active() &&
      (arguments[care.wait_options] & (__WALL | __WCLONE)) != 0) {
    return call_without_snapshot(care, function, arguments, call);
  }
  return make_call(care, function, arguments, call);
}

}  // namespace

long call_with_care(Care care, scanner::PlainCall& call) {
  return dispatch(care, reinterpret_cast<void*>(call.function), call.arguments, call);
}

long system_call_with_care(Care care, long number, Arguments& arguments) {
  const auto function = G1GC_NEXT(syscall);
  return dispatch(care, reinterpret_cast<void*>(function), arguments, [&] {
    return std::apply([&](auto... words) { return function(number, words...); }, arguments);
  });
}

void lend_sent(Care::Sends sends, const Arguments& arguments, long result) {
  const auto descriptor = static_cast<int>(arguments[0]);
  const uintptr_t data = arguments[1];
  switch (sends) {
    case Care::Sends::kNothing:
      break;
    case Care::Sends::kBytes:
      scanner::lend_written(descriptor, pointer_to(data), result);
      break;
    case Care::Sends::kVectors:
      scanner::lend_written(descriptor,
                            {pointer_to<iovec>(data), static_cast<uint32_t>(arguments[2])}, result);
      break;
    case Care::Sends::kMessage:
      lend_message(descriptor, *pointer_to<msghdr>(data), result);
      break;
    case Care::Sends::kMessages:
      for (const mmsghdr& sent : std::span(pointer_to<mmsghdr>(data), static_cast<int>(result))) {
        lend_message(descriptor, sent.msg_hdr, sent.msg_len);
      }
      break;
  }
}

long set_errno_from(long result) {
  if (!sys::failed(result)) return result;
  errno = static_cast<int>(-result);
  return -1;
}

}  // namespace g1gc::preload
