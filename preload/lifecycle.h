// What the measuring side of the library does around a fork.
#pragma once

namespace g1gc::lifecycle {

// Takes locks of the ranks kAnnotations and kTelemetry.
void lock_for_fork();

// In the parent and in the child.
void unlock_after_fork();

// Last of all, with no lock held.
void start_in_child();

}  // namespace g1gc::lifecycle
