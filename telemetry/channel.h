// Answers `g1gc stat`, `collect` and `leaks`.
//
// The channel is a memory file in the collector's own descriptor table, which g1gc opens through
// /proc/PID/task. So the kernel admits only the same user and root, the program cannot see it, and
// it ends with the process.
#pragma once

#include "base/function_ref.h"
#include "telemetry/protocol.h"

namespace g1gc::telemetry {

// On the collector's thread. If a request is waiting, calls `act` on it and then replies.
void serve_channel(FunctionRef<void(Request)> act);

}  // namespace g1gc::telemetry
