#include "collectors/verifier.h"

namespace g1gc::collectors::verifier {

void check_marks(const Pause& /*pause*/, scanner::Target /*target*/) {}
void note_snapshot(const Pause& /*pause*/) {}
void check_snapshot_marks() {}
void note_pause_end() {}

}  // namespace g1gc::collectors::verifier
