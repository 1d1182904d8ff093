// Frames below a thread's stack pointer are dead, provided that the thread runs on the stack that
// it was given and not on an array inside it. So a stack is cut only if libc's descriptor of this
// very thread, or the kernel, vouches for its bounds, and no inner stack was ever declared in it.
// Contexts that are switched by hand declare nothing, but leave an untouched page above the frames
// that they suspend: the cut ends at the first such page.
//
// A thread that has ended leaves its result in its descriptor, which stays a root. Its frames and
// thread-local variables, which lie beneath, do not.
#include "scanner/roots/stacks.h"

#include <sys/single_threaded.h>

#include <array>
#include <atomic>
#include <optional>

#include "base/address_map.h"
#include "scanner/fault_guard.h"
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

// Where inner stacks were declared, as one bit for each hashed granule. A false hit costs only a
// cut.
class InnerStacks {
 public:
  void add(uintptr_t address) { words_[index(address) / 64] |= uint64_t{1} << index(address) % 64; }

  bool may_lie_in(Range range) const {
    for (uintptr_t at = align_down(range.begin, kGranule); at < range.end; at += kGranule) {
      if ((words_[index(at) / 64] >> index(at) % 64 & 1) != 0) return true;
    }
    return false;
  }

 private:
  static constexpr size_t kGranule = kMiB;
  static constexpr size_t kBits = 32768;

  static size_t index(uintptr_t address) { return address / kGranule % kBits; }

  std::array<std::atomic<uint64_t>, kBits / 64> words_{};
};

constinit InnerStacks inner_stacks;
constinit bool threads_were_lost = false;
constinit size_t descriptor_offset = 0;  // Within its page. The same for all, once one is found.

Range known_stack(const StoppedThread& thread) {
  Range stack;
  const Descriptor descriptor(thread.thread_pointer);
  const bool readable = run_guarded([&] {
    if (!descriptor.is_genuine() || descriptor.thread_id() != thread.id) return;
    if (const auto found = descriptor.stack()) {
      stack = {found->memory.begin, thread.thread_pointer};
    } else {
      stack = Range::of(__libc_stack_end, 0);
    }
  });
  if (!readable || stack.begin != address_of(__libc_stack_end)) return stack;
  const auto initial = mappings::containing(stack.begin);
  return initial ? initial->range : Range{};
}

}  // namespace

// Only a local array can have live frames beneath it, and the heap holds none of ours to cut.
void note_inner_stack(Range stack) {
  if (!address_map::kHeap.contains(stack.begin)) inner_stacks.add(stack.end - 1);
}

void note_threads_lost() { threads_were_lost = true; }

void find_dead_frames(std::span<const StoppedThread> threads, const RangeSet& populated,
                      RangeSet& dead) {
  for (const StoppedThread& thread : threads) {
    if (thread.on_alternate_stack) continue;
    const Range stack = known_stack(thread);
    const uintptr_t pointer = thread.stack_pointer;
    if (!stack.contains(pointer) || inner_stacks.may_lie_in({pointer, stack.end})) continue;
    const Range run = populated.range_containing(pointer - 1);
    // Running out of memory here costs only the cut.
    if (!run.empty()) static_cast<void>(dead.add({std::max(run.begin, stack.begin), pointer}));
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
