// The commands, as plain functions. Each returns the exit status, or throws an Error.
#pragma once

#include <string>
#include <vector>

#include "cli/program.h"

namespace g1gc::cli {

struct RunRequest {
  Program program;
  bool quiet = false;
  bool json = false;
};

int run(RunRequest request);

}  // namespace g1gc::cli
