#include "scanner/roots/orphaned_loans.h"

#include <atomic>
#include <cerrno>

#include "base/clock.h"
#include "base/format.h"
#include "base/page_map.h"
#include "base/proc.h"
#include "scanner/roots/loans.h"
#include "scanner/task_list.h"
#include "scanner/world.h"

namespace g1gc::scanner {
namespace {

// Reviews then take about 1% of a CPU.
constexpr int64_t kRestNsPerDescriptor = 300 * kNsPerUs;

constinit PageMap<bool> held;
constinit PageMap<bool> doubted;  // Not yet seen by the review under way.
constinit std::atomic<bool> has_orphans{false};

// The collector's threads have descriptors of their own, and the main thread may have exited.
constinit pid_t program_thread = 0;

class Review {
 public:
  bool is_running() const { return descriptor_limit_ != 0; }
  bool is_due() const { return has_orphans && now_ns() >= due_ns_; }

  void start() {
    thread_ =
        listed_id(program_thread != 0 ? program_thread : static_cast<pid_t>(sys::call(SYS_getpid)));
    next_descriptor_ = 0;
    {
      const loans::Access access;
      if (doubted.empty()) doubted.swap(held);
    }
    descriptor_limit_ = read_descriptor_limit();
    if (!is_running()) end();
  }

  void step() {
    if (next_descriptor_ < descriptor_limit_) {
      if (!confirm_entries(next_descriptor_++)) end();
      return;
    }
    // A thread that has exited meanwhile showed no descriptors.
    if (read_descriptor_limit() == descriptor_limit_) {
      const loans::Access access;
      doubted.release();
      has_orphans = !held.empty();
    }
    end();
  }

 private:
  // Zero if the thread has exited.
  size_t read_descriptor_limit() const {
    FixedText<48> path;
    path << "self/task/" << thread_ << "/status";
    size_t limit = 0;
    proc::for_each_line(path.c_str(), [&](std::string_view line) {
      if (proc::take_field(line, ':') == "FDSize") limit = proc::take_number(line);
    });
    return limit;
  }

  bool confirm_entries(size_t descriptor) const {
    FixedText<64> path;
    path << "self/task/" << thread_ << "/fdinfo/" << descriptor;
    const long file = proc::open(path.c_str());
    if (file < 0) return file == -ENOENT;
    const bool is_read = proc::for_each_line(static_cast<int>(file), &confirm_entry);
    sys::call(SYS_close, file);
    // The program may have closed it meanwhile.
    struct stat status {};
    return is_read || proc::stat(path.c_str(), status) == -ENOENT;
  }

  // tfd:        5 events:       19 data:     1d1100001230  pos:0 ino:61af sdev:7
  static void confirm_entry(std::string_view line) {
    constexpr std::string_view kLabel = "data:";
    const size_t label = line.find(kLabel);
    if (!line.starts_with("tfd:") || label == std::string_view::npos) return;
    line.remove_prefix(label + kLabel.size());
    const uintptr_t value = proc::take_number(line, 16);
    // Only this thread changes `doubted`.
    if (value != 0 && doubted.find(value) != nullptr) lend_to_orphaned_entry(value);
  }

  void end() {
    due_ns_ = now_ns() + kRestNsPerDescriptor * static_cast<int64_t>(next_descriptor_ + 64);
    descriptor_limit_ = 0;
  }

  pid_t thread_ = 0;
  size_t next_descriptor_ = 0;
  size_t descriptor_limit_ = 0;
  int64_t due_ns_ = 0;
};

constinit Review review;

}  // namespace

void lend_to_orphaned_entry(uintptr_t value) {
  if (value == 0) return;
  const loans::Access access;
  if (!held.set(value, true)) loans::note_lost();
  has_orphans = true;
}

std::array<Range, 2> orphaned_loans::values() {
  if (!stopped_threads().empty()) program_thread = stopped_threads().front().id;
  return {held.storage(), doubted.storage()};
}

bool orphaned_loans::review_step() {
  if (review.is_running()) {
    review.step();
  } else if (review.is_due()) {
    review.start();
  }
  return review.is_running();
}

void orphaned_loans::review_now() {
  while (review.is_running()) review.step();
  if (has_orphans) review.start();
  while (review.is_running()) review.step();
}

}  // namespace g1gc::scanner
