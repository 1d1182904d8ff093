// Frames below a thread's stack pointer are dead, provided that the thread runs on the stack that
// it was given, and not on an array inside it as a coroutine or a signal handler may. So a stack is
// cut only if libc's descriptor of this very thread, or the kernel, vouches for its bounds, and its
// call chain leads to the top. Coroutines that are carved out with alloca lie beneath a whole
// chain, beyond a gap: the cut ends at the first untouched page.
//
// A thread that has ended leaves its result in its descriptor, which stays a root. Its frames and
// thread-local variables, which lie beneath, do not.
#include "scanner/roots/stacks.h"

#include <sys/single_threaded.h>

#include <optional>

#include "scanner/fault_guard.h"
#include "scanner/roots/call_chain.h"
#include "scanner/roots/mappings.h"

extern "C" void* __libc_stack_end;

namespace g1gc::scanner {
namespace {

// glibc's struct pthread, at the top of the memory that holds its thread's stack. The fields read
// here have kept their places since the x86-64 port began, but for the last three.
class Descriptor {
 public:
  static constexpr size_t kAlignment = 64;
  static constexpr size_t kMinBytes = 2 * kKiB;
  static constexpr size_t kMaxBytes = 3 * kKiB;

  struct Stack {
    Range memory;
    bool has_guard = false;  // Only stacks that libc has mapped itself do.
  };

  explicit Descriptor(uintptr_t address) : address_(address) {}

  bool is_genuine() const { return word(0) == address_ && word(16) == address_; }
  pid_t thread_id() const { return static_cast<pid_t>(word(0x2d0)); }

  // Looks for the fields stackblock, stackblock_size and guardsize, which come in that order.
  std::optional<Stack> stack() const {
    for (size_t offset = 0x640; offset < 0x700; offset += sizeof(uintptr_t)) {
      const Range memory{word(offset), word(offset) + word(offset + 8)};
      if (memory.begin != 0 && memory.contains(address_) && memory.end - address_ >= kMinBytes &&
          memory.end - address_ <= kPageBytes) {
        return Stack{memory, word(offset + 16) != 0};
      }
    }
    return std::nullopt;
  }

 private:
  uintptr_t word(size_t offset) const { return *pointer_to<volatile uintptr_t>(address_ + offset); }

  uintptr_t address_;
};

constinit bool threads_were_lost = false;
constinit size_t descriptor_offset = 0;  // Within its page. The same for all, once one is found.

Range known_stack(const StoppedThread& thread) {
  const Descriptor descriptor(thread.thread_pointer);
  if (!descriptor.is_genuine() || descriptor.thread_id() != thread.id) return {};
  if (const auto stack = descriptor.stack()) return {stack->memory.begin, thread.thread_pointer};
  const auto initial = mappings::containing(address_of(__libc_stack_end));
  return initial ? initial->range : Range{};
}

}  // namespace

void note_threads_lost() { threads_were_lost = true; }

void find_dead_frames(std::span<const StoppedThread> threads, const RangeSet& populated,
                      size_t frame_budget, RangeSet& dead) {
  static constinit size_t turn = 0;  // So that every thread gets its share of a small budget.
  for (size_t count = 0; count < threads.size() && frame_budget > 0; ++count) {
    const StoppedThread& thread = threads[turn++ % threads.size()];
    const Range run = populated.range_containing(thread.stack_pointer - 1);
    if (thread.on_alternate_stack || run.empty()) continue;
    // A fault, or running out of memory, costs only the cut.
    static_cast<void>(run_guarded([&] {
      const Range stack = known_stack(thread);
      if (!stack.contains(thread.stack_pointer) ||
          !call_chain_is_whole(thread, stack, frame_budget))
        return;
      static_cast<void>(dead.add({std::max(run.begin, stack.begin), thread.stack_pointer}));
    }));
  }
}

void find_ended_thread(uintptr_t page, RangeSet& dead) {
  if (__libc_single_threaded != 0 || threads_were_lost) return;
  const bool is_known = descriptor_offset != 0;
  const size_t first = is_known ? descriptor_offset : kPageBytes - Descriptor::kMaxBytes;
  const size_t last = is_known ? descriptor_offset : kPageBytes - Descriptor::kMinBytes;
  for (size_t offset = first; offset <= last; offset += Descriptor::kAlignment) {
    const Descriptor descriptor(page + offset);
    if (!descriptor.is_genuine()) continue;
    const auto stack = descriptor.stack();
    if (!stack || !stack->has_guard || stack->memory.end != page + kPageBytes) continue;
    descriptor_offset = offset;
    if (descriptor.thread_id() <= 0)
      static_cast<void>(dead.add({stack->memory.begin, page + offset}));
  }
}

}  // namespace g1gc::scanner
