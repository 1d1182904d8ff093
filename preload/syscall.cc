// syscall(), through which a program can make any call that libc's other functions make.
#include <unistd.h>

#include <csignal>
#include <optional>
#include <span>

#include "base/signals.h"
#include "preload/call_table.h"
#include "preload/kept_writable.h"
#include "preload/next.h"
#include "preload/process_calls.h"
#include "scanner/lent.h"
#include "scanner/signal_actions.h"
#include "scanner/signal_masks.h"

namespace g1gc::preload::table {
namespace {

constexpr Care kUnlisted = fills(blocks());

constexpr std::array<Care, sys::kCallNumbers> kCares = [] {
  std::array<Care, sys::kCallNumbers> cares;
  cares.fill(kUnlisted);
#define G1GC_ENTER(care, name) cares[SYS_##name] = (care);
#define G1GC_LIBC(...)
#define G1GC_KERNEL(...) G1GC_FOR_EACH(G1GC_ENTER, __VA_ARGS__)
#include "preload/call_table.inc"
  return cares;
}();

Care care_for(size_t number) { return number < kCares.size() ? kCares[number] : kUnlisted; }

std::optional<long> make_signal_call(long number, const Arguments& arguments) {
  const auto first = static_cast<int>(arguments[0]);
  if (arguments[3] != sizeof(SignalMask)) return std::nullopt;
  if (number == SYS_rt_sigaction) {
    return scanner::exchange_program_action(first, pointer_to<SignalAction>(arguments[1]),
                                            pointer_to<SignalAction>(arguments[2]));
  }
  if (number == SYS_rt_sigprocmask) {
    return scanner::change_program_mask(first, pointer_to<SignalMask>(arguments[1]),
                                        pointer_to<SignalMask>(arguments[2]));
  }
  return std::nullopt;
}

// For calls after which the kernel keeps a pointer. Their arguments are valid by now.
void note_success(long number, const Arguments& arguments) {
  if (number == SYS_rt_sigqueueinfo || number == SYS_rt_tgsigqueueinfo) {
    const size_t at = number == SYS_rt_sigqueueinfo ? 1 : 2;
    scanner::lend_to_signal(static_cast<int>(arguments[at]),
                            address_of(pointer_to<siginfo_t>(arguments[at + 1])->si_ptr));
  } else if (number == SYS_sigaltstack && arguments[0] != 0) {
    note_signal_stack(*pointer_to<stack_t>(arguments[0]));
  }
}

// The reads that io_submit starts go on after it has returned.
void keep_submitted_buffers(const Arguments& arguments) {
  if (!heap::uses_mprotect() || arguments[1] <= 0) return;
  for (iocb* request : std::span(pointer_to<iocb*>(arguments[2]), arguments[1])) {
    keep_writable(request);
    if (request->aio_lio_opcode == IOCB_CMD_PREAD) keep_writable(pointer_to(request->aio_buf));
    if (request->aio_lio_opcode != IOCB_CMD_PREADV) continue;
    for (const iovec& part : std::span(pointer_to<iovec>(request->aio_buf), request->aio_nbytes)) {
      keep_writable(part.iov_base);
    }
  }
}

}  // namespace

G1GC_EXPORT long wrap_syscall(long, long, long, long, long, long, long) asm("syscall");
long wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
  Arguments arguments{a, b, c, d, e, f};
  number = static_cast<int>(number);  // As the kernel reads it.
  if (number == SYS_io_submit) keep_submitted_buffers(arguments);
  std::optional<long> raw = make_process_call(number, arguments);
  if (!raw) raw = make_signal_call(number, arguments);
  if (raw) return set_errno_from(*raw);
  const long result = system_call_with_care(care_for(number), number, arguments);
  if (result == 0) note_success(number, arguments);
  return result;
}

}  // namespace g1gc::preload::table
