#include "telemetry/outputs.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <new>

#include "base/clock.h"
#include "base/kept_descriptor.h"
#include "base/no_stop.h"
#include "base/own_memory.h"
#include "heap/heap.h"
#include "telemetry/heap_profile.h"
#include "telemetry/profile.h"
#include "telemetry/protocol.h"

namespace g1gc::telemetry {
namespace {

using Lines = FixedText<2 * kKiB>;

// Holds the maps of regions to 60 kB a second, whatever the size of the heap.
constexpr int64_t kMapIntervalPerRegionNs = 50 * kNsPerUs;
constexpr int64_t kMinimumStateIntervalNs = 400 * kNsPerMs;

constinit std::atomic<Outputs*> instance{nullptr};

bool any_wanted() {
  const Options& set = options();
  return !(set.log_path.empty() && set.record_path.empty() && set.stats_path.empty() &&
           set.profile_path.empty() && set.results_path.empty());
}

// A daemon can outlive g1gc, whose process id, and so this path, may then be another's.
long open_results() {
  const char* path = options().results_path.data();
  std::array<char, 64> link{};
  sys::call(SYS_readlinkat, AT_FDCWD, path, link.data(), link.size() - 1);
  if (!is_memory_file(link.data(), kResultsName)) return -ENOENT;
  return sys::call(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

constinit KeptDescriptor kept_results{open_results};

}  // namespace

Outputs* Outputs::get() {
  Outputs* current = instance;
  if (current != nullptr || !any_wanted()) return current;
  void* memory = own_memory::map(sizeof(Outputs));
  if (memory == nullptr) return nullptr;
  if (!instance.compare_exchange_strong(current, new (memory) Outputs)) {
    own_memory::unmap(memory, sizeof(Outputs));
  }
  return instance;
}

// The name is copied, for programs overwrite their arguments to set a title.
Outputs::Outputs()
    : subject_{(program_ << program_invocation_short_name).view(), now_ns()},
      log_("G1GC_LOG", options().log_path, subject_.program),
      recording_("G1GC_RECORD", options().record_path, subject_.program),
      statistics_("G1GC_STATS", options().stats_path, subject_.program),
      profile_("G1GC_PROFILE", options().profile_path, subject_.program),
      log_format_(options().collector, subject_.epoch_ns),
      next_state_ns_(subject_.epoch_ns + kMinimumStateIntervalNs) {}

void Outputs::start(char** environment) {
  for (const OutputFile* file : {&log_, &recording_, &statistics_, &profile_}) {
    file->bequeath(environment);
  }
  // Children, of which a build has thousands, begin theirs at their first event.
  if (log_.owned()) log([](Text&) {});
  if (recording_.owned()) record({});
}

void Outputs::restart_in_child() {
  for (OutputFile* file : {&log_, &recording_, &statistics_, &profile_}) file->restart_in_child();
  subject_.epoch_ns = now_ns();
  log_format_ = GcLog(options().collector, subject_.epoch_ns);
  next_state_ns_ = subject_.epoch_ns + kMinimumStateIntervalNs;
}

void Outputs::keep_open(Loss loss) {
  for (OutputFile* file : {&log_, &recording_, &statistics_, &profile_}) file->keep_open(loss);
  if (!options().results_path.empty()) kept_results.get();
}

void Outputs::log(FunctionRef<void(Text&)> write_lines) {
  if (!log_.wanted()) return;
  Lines lines;
  if (!log_.written()) log_format_.write_header(lines);
  write_lines(lines);
  log_.append(lines.view());
}

void Outputs::record(std::string_view lines) {
  if (!recording_.written()) {
    Lines start;
    write_start_record(start, subject_);
    recording_.append(start.view());
  }
  recording_.append(lines);
}

void Outputs::write(const Configuration& configuration) {
  log([&](Text& text) { log_format_.write(text, configuration, now_ns()); });
}

void Outputs::write(const Pause& pause) {
  log([&](Text& text) { log_format_.write(text, pause); });
  if (!recording_.wanted()) return;
  Lines line;
  write_record(line, subject_, pause);
  record(line.view());
  record_regions(pause.id, pause.end_ns);
}

void Outputs::write(const Cycle& cycle) {
  log([&](Text& text) { log_format_.write(text, cycle); });
  if (!recording_.wanted()) return;
  Lines line;
  write_record(line, subject_, cycle);
  record(line.view());
  if (cycle.phase == CyclePhase::kSwept) record_regions(cycle.id, cycle.time_ns);
}

void Outputs::write_note(std::string_view what, std::string_view reason) {
  log([&](Text& text) { log_format_.write_note(text, what, reason, now_ns()); });
  if (!recording_.wanted()) return;
  Lines line;
  write_note_record(line, subject_, what, reason);
  record(line.view());
}

void Outputs::record_regions(uint64_t collection, int64_t time_ns) {
  if (time_ns < next_regions_ns_) return;
  next_regions_ns_ = time_ns + static_cast<int64_t>(heap::region_count()) * kMapIntervalPerRegionNs;
  Document map;
  write_regions_record(map, subject_, collection);
  record(map.view());
}

void Outputs::save_state(StateKind kind) {
  const bool to_recording = recording_.written();
  if (!to_recording && options().results_path.empty()) return;
  Document state;
  write_state_record(state, subject_, kind);
  if (to_recording) record(state.view());
  if (options().results_path.empty()) return;
  write_through(
      kept_results, [] { return open_results(); }, state.view());
}

// Ever more rarely, so that the files stay small, and within a fiftieth of the time.
void Outputs::save_state_if_due() {
  const int64_t start_ns = now_ns();
  if (start_ns < next_state_ns_) return;
  save_state(StateKind::kInterim);
  next_state_ns_ =
      start_ns + std::max({kMinimumStateIntervalNs, (start_ns - subject_.epoch_ns) / 16,
                           (now_ns() - start_ns) * 50});
}

bool Outputs::reports_leaks() const {
  if (options().mode == Mode::kAudit) return true;
  return sample_interval_bytes() != 0 &&
         (profile_.wanted() || recording_.wanted() || !options().results_path.empty());
}

void Outputs::finish() {
  if (statistics_.wanted()) {
    Document statistics;
    write_statistics(statistics);
    statistics_.append(statistics.view());
  }
  // A signal handler that exits from inside the allocator may hold the lock on the samples.
  const bool samples_readable = !NoStop::active();
  if (profile_.wanted() && samples_readable) {
    Document profile;
    write_heap_profile(profile);
    profile_.append(profile.view());
  }
  save_state(samples_readable ? StateKind::kFinal : StateKind::kStatistics);
}

}  // namespace g1gc::telemetry
