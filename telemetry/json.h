// Writes JSON to a Text or a Document, minding the commas.
#pragma once

#include <concepts>
#include <string_view>

#include "base/format.h"

namespace g1gc::telemetry {

template <class Output>
class Json {
 public:
  explicit Json(Output& output) : output_(output) {}

  // Within an array, and for the outermost value, `key` is empty.
  Json& object(std::string_view key = {}) { return open(key, '{'); }
  Json& array(std::string_view key = {}) { return open(key, '['); }
  Json& end_object() { return close('}'); }
  Json& end_array() { return close(']'); }

  void end_line() { output_ << "}\n"; }

  template <class Value>
  Json& add(std::string_view key, const Value& value) {
    begin_value(key);
    if constexpr (std::same_as<Value, bool>) {
      output_ << (value ? "true" : "false");
    } else if constexpr (std::floating_point<Value>) {
      output_ << Decimal{value, 3};
    } else if constexpr (std::integral<Value>) {
      output_ << value;
    } else {
      add_string(value);
    }
    return *this;
  }

  template <class Values>
  Json& add_all(std::string_view key, const Values& values) {
    array(key);
    for (const auto& value : values) add({}, value);
    return end_array();
  }

 private:
  void begin_value(std::string_view key) {
    if (needs_comma_) output_ << ',';
    if (!key.empty()) output_ << '"' << key << "\":";
    needs_comma_ = true;
  }

  Json& open(std::string_view key, char bracket) {
    begin_value(key);
    output_ << bracket;
    needs_comma_ = false;
    return *this;
  }

  Json& close(char bracket) {
    output_ << bracket;
    needs_comma_ = true;
    return *this;
  }

  // File names are bytes, which JSON cannot carry, so all but plain ASCII is percent-encoded.
  void add_string(std::string_view text) {
    output_ << '"';
    for (const char letter : text) {
      const auto byte = static_cast<unsigned char>(letter);
      if (byte < ' ' || byte > '~' || letter == '"' || letter == '\\' || letter == '%') {
        output_ << '%' << Hex{byte, 2};
      } else {
        output_ << letter;
      }
    }
    output_ << '"';
  }

  Output& output_;
  bool needs_comma_ = false;
};

}  // namespace g1gc::telemetry
