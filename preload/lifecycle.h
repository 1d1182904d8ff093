// What the measuring side of the library does around a fork or a loss of privileges.
#pragma once

#include "telemetry/output_file.h"

namespace g1gc::lifecycle {

// Takes locks of the ranks kSamples and kUnwinder.
void lock_for_fork();

// In the parent and in the child.
void unlock_after_fork();

// Last of all, with no lock held.
void start_in_child();

// Has the collector's thread open the files that the user asked for, while it still can.
void keep_files_open(telemetry::Loss loss);

}  // namespace g1gc::lifecycle
