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

struct CompareRequest {
  Program program;
  int runs = 3;
  bool json = false;
};

int compare(CompareRequest request);

struct DoctorRequest {
  Program program;
  bool as_probe = false;  // Set in the child that tries the collector out.
  bool json = false;
};

int doctor(DoctorRequest request);

}  // namespace g1gc::cli
