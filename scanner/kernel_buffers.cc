#include "scanner/kernel_buffers.h"

#include <sys/socket.h>

#include <climits>
#include <span>

#include "base/options.h"
#include "heap/heap.h"
#include "heap/mprotect_barrier.h"
#include "scanner/fault_guard.h"
#include "scanner/thread_record.h"

namespace g1gc::scanner {
namespace {

using Shape = Output::Shape;

constexpr size_t kSmallResultBytes = 512;  // struct utsname is the largest.
constexpr size_t kLinkedWords = 16;

// Takes whatever the program passed: the kernel, not we, must be the one to refuse it.
class Buffers {
 public:
  explicit Buffers(FunctionRef<void(Range)> visit, Range bounds = heap::extent())
      : visit_(visit), bounds_(bounds) {}

  void add_all(const KernelCall& call) const {
    const auto& [output, arguments] = call;
    if (output.shape == Shape::kNothing) return;
    const bool whole_blocks = output.shape == Shape::kBlocks || output.shape == Shape::kLinked;
    for (const long argument : arguments) {
      add(argument, kSmallResultBytes);
      if (whole_blocks) add_rest_of_block(argument);
    }
    const uintptr_t pointer = arguments[output.pointer];
    const size_t count = std::min<size_t>(arguments[output.count], bounds_.bytes());
    if (output.shape == Shape::kArray) {
      add(pointer, count * output.item_bytes);
    } else if (output.shape == Shape::kItems) {
      add(pointer, count * arguments[output.count - 1]);
    } else if (output.shape >= Shape::kLinked && pointer >= kPageBytes) {
      const Shape shape = output.shape;
      const auto narrow_count = static_cast<uint32_t>(arguments[output.count]);
      static_cast<void>(run_guarded([&] { follow(shape, pointer, narrow_count); }));
    }
  }

 private:
  void add(uintptr_t start, size_t bytes) const {
    if (bounds_.contains(start) && bytes != 0) {
      visit_({start, start + std::min(bytes, bounds_.end - start)});
    }
  }

  void add_rest_of_block(uintptr_t start) const {
    const Range block = heap::find_block(start);
    if (!block.empty()) add(start, block.end - start);
  }

  void add_vectors(const iovec* vectors, size_t count) const {
    for (const iovec& vector : std::span(vectors, std::min<size_t>(count, IOV_MAX))) {
      add(address_of(vector.iov_base), vector.iov_len);
    }
  }

  void add_message(const msghdr& message) const {
    add(address_of(&message), sizeof(mmsghdr));
    add(address_of(message.msg_name), message.msg_namelen);
    add(address_of(message.msg_control), message.msg_controllen);
    add_vectors(message.msg_iov, message.msg_iovlen);
  }

  void follow(Shape shape, uintptr_t pointer, size_t count) const {
    if (shape == Shape::kVectors) {
      add_vectors(pointer_to<iovec>(pointer), count);
    } else if (shape == Shape::kLinked) {
      for (const uintptr_t word : std::span(pointer_to<uintptr_t>(pointer), kLinkedWords)) {
        add_rest_of_block(word);
      }
    } else {
      count = shape == Shape::kMessage ? 1 : std::min<size_t>(count, IOV_MAX);
      for (const mmsghdr& message : std::span(pointer_to<mmsghdr>(pointer), count)) {
        add_message(message.msg_hdr);
      }
    }
  }

  FunctionRef<void(Range)> visit_;
  Range bounds_;
};

// The call is on record first, so a pause that comes after this spares the buffers.
void declare(ThreadRecord* record, const KernelCall& call) {
  if (record != nullptr) record->call = call;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (!heap::mprotect_barrier_is_open()) return;
  const auto open = [](Range buffer) { heap::make_writable(buffer); };
  Buffers(open).add_all(call);
}

}  // namespace

bool tracks_kernel_buffers() {
  return heap::uses_mprotect() || options().compact || options().verify;
}

KernelCallScope::KernelCallScope(const KernelCall& call) {
  if (!tracks_kernel_buffers()) return;
  record_ = ThreadRecord::current();
  if (record_ != nullptr) outer_ = record_->call;
  declare(record_, call);
}

KernelCallScope::~KernelCallScope() {
  if (record_ != nullptr) declare(record_, outer_);
}

void for_each_kernel_buffer(FunctionRef<void(Range)> visit, Range bounds) {
  if (!install_fault_handlers()) return visit(bounds);
  const Buffers buffers(visit, bounds);
  ThreadRecord::for_each([&](const ThreadRecord& record) { buffers.add_all(record.call); });
}

void spare_kernel_buffers() {
  if (!heap::uses_mprotect()) return;
  heap::forget_spared_pages();
  for_each_kernel_buffer([](Range buffer) { heap::spare_pages(buffer); });
  for (const StoppedThread& thread : stopped_threads()) heap::keep_writable(thread.stack_pointer);
}

}  // namespace g1gc::scanner
