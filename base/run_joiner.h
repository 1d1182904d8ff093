// Passes ranges on, with those that touch joined into one.
#pragma once

#include "base/function_ref.h"
#include "base/range.h"

namespace g1gc {

class RunJoiner {
 public:
  explicit RunJoiner(FunctionRef<void(Range)> visit) : visit_(visit) {}
  ~RunJoiner() { flush(); }
  RunJoiner(const RunJoiner&) = delete;
  RunJoiner& operator=(const RunJoiner&) = delete;

  void add(Range range) {
    if (range.begin != run_.end) {
      flush();
      run_.begin = range.begin;
    }
    run_.end = range.end;
  }

 private:
  void flush() const {
    if (!run_.empty()) visit_(run_);
  }

  FunctionRef<void(Range)> visit_;
  Range run_;
};

}  // namespace g1gc
