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

struct CheckRequest {
  Program program;
  bool json = false;
};

int check(CheckRequest request);

struct LeaksRequest {
  Program program;  // Or the id of a process.
  std::vector<std::string> suppressions;
  size_t top = 20;
  bool json = false;
};

int leaks(LeaksRequest request);

struct StatRequest {
  std::string pid;
  double interval_s = 1;
  size_t count = 0;  // No end.
  bool prometheus = false;
  bool json = false;
};

int stat(const StatRequest& request);

struct CollectRequest {
  std::string pid;
  bool json = false;
};

int collect(const CollectRequest& request);

struct ReportRequest {
  std::string recording;
  std::string page;
  std::string trace;
  bool json = false;
};

int report(ReportRequest request);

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
