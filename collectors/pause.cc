#include "collectors/pause.h"

#include <sys/resource.h>

#include <utility>

#include "base/clock.h"
#include "collectors/annotations.h"
#include "collectors/control.h"
#include "collectors/weak.h"
#include "scanner/fault_guard.h"
#include "scanner/tracer.h"
#include "scanner/world.h"

namespace g1gc::collectors {
namespace {

// Adds `sign` times the process's CPU time. With the world stopped, what passes is the collector's.
void add_cpu_time(telemetry::Pause& event, int64_t sign) {
  if (options().log_path.empty()) return;
  rusage usage{};
  sys::call(SYS_getrusage, RUSAGE_SELF, &usage);
  const auto ns = [](timeval time) { return time.tv_sec * kNsPerSecond + time.tv_usec * kNsPerUs; };
  event.user_ns += sign * ns(usage.ru_utime);
  event.system_ns += sign * ns(usage.ru_stime);
}

}  // namespace

Pause::Pause(Workshop& workshop, uint64_t id, telemetry::PauseKind kind, telemetry::Cause cause)
    : event{.id = id, .kind = kind, .cause = cause, .before = {}, .after = {}},
      workshop_(workshop) {}

bool Pause::stop() {
  add_cpu_time(event, -1);
  event.start_ns = lap_start_ns_ = now_ns();
  is_stopped_ = scanner::stop_world();
  if (!is_stopped_) {
    give_up("a thread did not stop");
    return false;
  }
  // A thread may have ended the reclaiming since this pause was decided, and gone on to the reason.
  if (!is_enabled()) {
    end();
    return false;
  }
  event.stop_ns = lap_ns();
  event.before = workshop_.occupancy();
  return true;
}

bool Pause::begin(scanner::RootScope scope, bool tracks_roots) {
  if (scanner::Tracer::of_worker(0) == nullptr || !scanner::install_fault_handlers()) {
    give_up("no memory or signal handler for a trace");
    return false;
  }
  if (!stop()) return false;
  // A block that is only flagged could be read back, so weak targets are held until it is for real.
  if (weak::target_bytes() >= options().grace_bytes) workshop_.grace.end();
  if (!scanner::gather_roots(scope, tracks_roots, roots_) ||
      !annotations::gather_held(only_flags || workshop_.grace.is_on(), held_)) {
    give_up("the roots could not be listed");
    if (!roots_.obstacle.empty()) stop_reclaiming(roots_.obstacle);
    return false;
  }
  event.roots_ns = lap_ns();
  return true;
}

void Pause::give_up(std::string_view reason) {
  end();
  telemetry::publish_skipped(reason);
}

void Pause::end() {
  if (!std::exchange(is_stopped_, false)) return;
  workshop_.gang.rest();
  event.after = workshop_.occupancy();
  event.unreachable_bytes = workshop_.grace.flagged_bytes();
  scanner::release_roots();
  event.end_ns = now_ns();
  scanner::resume_world();
  add_cpu_time(event, 1);
}

void Pause::publish() {
  end();
  telemetry::publish(event);
}

int64_t Pause::lap_ns() {
  const int64_t now = now_ns();
  return now - std::exchange(lap_start_ns_, now);
}

}  // namespace g1gc::collectors
