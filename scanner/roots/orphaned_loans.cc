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

// About ten times what it takes to look at one.
constexpr int64_t kRestNsPerDescriptor = 50 * kNsPerUs;
constexpr size_t kStepBytes = 512;  // Of directory entries: some twenty.

constinit PageMap<bool> held;
constinit PageMap<bool> doubted;  // Not yet seen by the review under way.
constinit std::atomic<bool> has_orphans{false};

// The collector's threads have descriptors of their own, and the main thread may have exited.
constinit pid_t program_thread = 0;

class Review {
 public:
  bool is_running() const { return is_running_; }
  bool is_due() const { return has_orphans && now_ns() >= due_ns_; }

  void start() {
    const auto main_thread = static_cast<pid_t>(sys::call(SYS_getpid));
    thread_ = program_thread != 0 ? program_thread : main_thread;
    listed_thread_ = listed_id(thread_);
    position_ = rest_ns_ = 0;
    is_running_ = true;
    const loans::Access access;
    if (doubted.empty()) doubted.swap(held);
  }

  void step() {
    FixedText<48> path;
    path << "self/task/" << listed_thread_ << "/fdinfo";
    const auto directory = static_cast<int>(proc::open(path.c_str()));
    bool is_complete = true;
    position_ = proc::for_next_numbers(directory, position_, kStepBytes, [&](int descriptor) {
      is_complete &= confirm_entries(descriptor);
      rest_ns_ += kRestNsPerDescriptor;
    });
    sys::call(SYS_close, directory);
    if (position_ > 0 && is_complete) return;
    if (position_ == 0 && read_task_status(thread_).has_descriptors) {
      const loans::Access access;
      doubted.release();
      has_orphans = !held.empty();
    }
    due_ns_ = now_ns() + rest_ns_;
    is_running_ = false;
  }

 private:
  bool confirm_entries(int descriptor) const {
    FixedText<64> path;
    path << "self/task/" << listed_thread_ << "/fdinfo/" << descriptor;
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

  bool is_running_ = false;
  pid_t thread_ = 0;
  pid_t listed_thread_ = 0;
  long position_ = 0;
  int64_t rest_ns_ = 0;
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

bool orphaned_loans::continue_review() {
  if (review.is_running()) review.step();
  return review.is_running();
}

void orphaned_loans::review_until(int64_t deadline_ns) {
  if (!review.is_running() && review.is_due()) review.start();
  while (continue_review() && now_ns() < deadline_ns) {
  }
}

void orphaned_loans::review_now() {
  while (review.is_running()) review.step();
  if (has_orphans) review.start();
  while (review.is_running()) review.step();
}

}  // namespace g1gc::scanner
