#include "cli/records.h"

#include "base/parse.h"
#include "cli/error.h"
#include "telemetry/protocol.h"

namespace g1gc::cli {

std::string decoded(const Json& text) {
  std::string_view rest = text.get_ref<const std::string&>();
  std::string bytes(take_until(rest, '%'));
  while (!rest.empty()) {
    const std::string_view piece = take_until(rest, '%');
    const std::string_view digits = piece.substr(0, 2);
    bytes += static_cast<char>(parse_unsigned(digits, 16).value_or('?'));
    bytes += piece.substr(digits.size());
  }
  return bytes;
}

void check_version(const Json& record, const std::string& source) {
  if (record.at("version") == telemetry::kRecordVersion) return;
  throw Error(fmt::format("{} has format version {}, and this g1gc reads version {}", source,
                          to_text(record["version"]), telemetry::kRecordVersion));
}

uint64_t collection_count(const Json& statistics) {
  uint64_t count = 0;
  for (const char* kind : {"young", "mixed", "full", "concurrent"}) {
    count += statistics.at("collections").at(kind).get<uint64_t>();
  }
  return count;
}

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace g1gc::cli
