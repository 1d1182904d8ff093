// What the pauses of a run came to.
#pragma once

#include <span>

#include "cli/recording.h"

namespace g1gc::cli {

// The count, total, percentiles and number over the goal, for all pauses and for each kind.
Json summarize_pauses(const Recording& recording);

// The least share of any window of `window_ms` in which the program ran.
double minimum_utilisation(std::span<const Recording::Pause> pauses, double duration_ms,
                           double window_ms);

}  // namespace g1gc::cli
