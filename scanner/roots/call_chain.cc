// The library's private copy of libgcc's unwinder does the walk. It finds tables with
// _dl_find_object, which takes no lock.
#include "scanner/roots/call_chain.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <unwind.h>

#include "base/address_map.h"

extern "C" void* __libc_stack_end;

// Calls _Unwind_Backtrace(visit, argument) from a frame that claims to have interrupted `frame`.
asm(R"(
  .pushsection .text
  .globl g1gc_unwind_from
  .hidden g1gc_unwind_from
  .type g1gc_unwind_from, @function
g1gc_unwind_from:
  .cfi_startproc
  .cfi_signal_frame
  push (%rdx)
  push 8(%rdx)
  push 16(%rdx)
  .cfi_adjust_cfa_offset 24
  .cfi_offset rip, -16
  .cfi_offset rsp, -24
  .cfi_offset rbp, -32
  call _Unwind_Backtrace@PLT
  add $24, %rsp
  ret
  .cfi_endproc
  .size g1gc_unwind_from, . - g1gc_unwind_from
  .popsection
)");

namespace g1gc::scanner {

[[gnu::visibility("hidden")]] void unwind_from(
    _Unwind_Trace_Fn visit, void* argument,
    const StoppedThread::Frame& frame) asm("g1gc_unwind_from");

namespace {

Range libc_extent() {
  dl_find_object libc{};
  _dl_find_object(reinterpret_cast<void*>(gnu_get_libc_version), &libc);
  return {address_of(libc.dlfo_map_start), address_of(libc.dlfo_map_end)};
}

class Walk {
 public:
  Walk(Range stack, size_t& budget) : rest_(stack), budget_(budget) {}

  bool is_whole() const { return is_whole_; }

  // False once the answer is known.
  bool step(uintptr_t instruction, uintptr_t stack_pointer) {
    if (address_map::kGeneral.contains(stack_pointer)) return true;  // Still our own frames.
    if (budget_ == 0 || !rest_.contains(stack_pointer)) return false;
    --budget_;
    rest_.begin = stack_pointer + 1;
    if (rest_.contains(address_of(__libc_stack_end) + kEntryFrameBytes)) {
      is_whole_ = stack_pointer + kEntryFrameBytes >= address_of(__libc_stack_end);
    } else {
      // Any other thread begins in clone, which has no caller, and start_thread.
      is_whole_ = instruction == 0 && frames_in_libc_ >= 2;
    }
    frames_in_libc_ = libc_.contains(instruction) ? frames_in_libc_ + 1 : 0;
    return !is_whole_;
  }

 private:
  static constexpr size_t kEntryFrameBytes = 32;

  Range rest_;
  size_t& budget_;
  Range libc_ = libc_extent();
  size_t frames_in_libc_ = 0;
  bool is_whole_ = false;
};

}  // namespace

bool call_chain_is_whole(const StoppedThread& thread, Range stack, size_t& budget) {
  if (budget == 0) return false;
  Walk walk(stack, budget);
  const auto visit = [](_Unwind_Context* frame, void* state) {
    const bool goes_on =
        static_cast<Walk*>(state)->step(_Unwind_GetIP(frame), _Unwind_GetCFA(frame));
    return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  unwind_from(visit, &walk, thread.frame);
  return walk.is_whole();
}

}  // namespace g1gc::scanner
