// Text of any length, built without malloc and without a lock.
#pragma once

#include <concepts>
#include <string_view>

#include "base/format.h"
#include "base/page_vector.h"

namespace g1gc::telemetry {

class Document {
 public:
  Document() = default;
  ~Document() { text_.release(); }

  template <class Part>
  Document& operator<<(const Part& part) {
    if constexpr (std::convertible_to<Part, std::string_view>) {
      complete_ = complete_ && text_.append(std::string_view(part));
    } else {
      FixedText<32> digits;
      *this << (digits << part).view();
    }
    return *this;
  }

  // Empty if memory ran out.
  std::string_view view() const { return {text_.data(), complete_ ? text_.size() : 0}; }

 private:
  PageVector<char> text_;
  bool complete_ = true;
};

}  // namespace g1gc::telemetry
