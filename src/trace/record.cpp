#include "trace/record.h"

#include <fmt/format.h>

#include "support/text.h"

namespace mpitrace {

std::string describe(Value value, bool as_handle) {
  if (value.is_symbol()) return std::string(name_of(value.symbol()));
  if (value.is_text()) return fmt::format("\"{}\"", shorten(value.text(), 80));
  if (value.is_array()) return "an array";
  if (value.is_absent()) return "missing";
  if (value.is_null()) return "null";
  if (!value.is_integer()) return "not a whole number of 64 bits";
  const int64_t number = value.integer();
  constexpr int64_t kLargestId = 0xffff;
  if (!as_handle || (number >= 0 && number <= kLargestId)) return std::to_string(number);
  const bool narrow = number == static_cast<int32_t>(number);
  return fmt::format("{:#x}", narrow ? static_cast<uint32_t>(number) : static_cast<uint64_t>(number));
}

const CallSpec* lost_call_of(const Record& lost) {
  const Figure id = lost[Role::kIndex].figure();
  return id.known() ? &call_table()[*id] : nullptr;
}

}  // namespace mpitrace
