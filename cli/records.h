// Reading the library's records: JSON objects, one a line (see docs/measuring.md).
#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace g1gc::cli {

using Json = nlohmann::ordered_json;

// The bytes of a string in a record, which is percent-encoded.
std::string decoded(const Json& text);

// Throws unless this g1gc reads the version that `record`, from `source`, states.
void check_version(const Json& record, const std::string& source);

// Young, mixed, full and concurrent ones together.
uint64_t collection_count(const Json& statistics);

// Bytes that are not UTF-8 become U+FFFD.
std::string to_text(const Json& value, int indent = -1);

}  // namespace g1gc::cli
