// The samples in gperftools' text format, which pprof and jeprof read.
#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "telemetry/document.h"

namespace g1gc::telemetry {

// Live and leaked blocks both count as in use, as they would under any other malloc. The stacks of
// leaked ones get one more caller, g1gc_leaked, to focus on or to ignore.
void write_heap_profile(Document& document);

// The lines of /proc/self/maps that name a file.
void for_each_file_mapping(FunctionRef<void(std::string_view)> visit);

}  // namespace g1gc::telemetry
