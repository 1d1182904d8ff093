// G1GC_VERIFY: checks each collection with a second, simpler trace, and aborts naming a block that
// was missed and what refers to it.
#pragma once

#include "collectors/pause.h"
#include "scanner/trace.h"

namespace g1gc::collectors::verifier {

// In a pause that listed all roots, after a trace has ended and before its sweep.
void check_marks(const Pause& pause, scanner::Target target);

// In the pause that takes a snapshot, and once its marks have arrived.
void note_snapshot(const Pause& pause);
void check_snapshot_marks();

// At the end of every pause that changes ages and leaves the barrier on.
void note_pause_end(const Pause& pause);

}  // namespace g1gc::collectors::verifier
