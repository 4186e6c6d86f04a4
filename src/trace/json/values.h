#pragma once

#include <simdjson.h>

#include <optional>

#include "support/text.h"
#include "trace/header.h"

namespace mpitrace {

using JsonElement = simdjson::dom::element;
using JsonType = simdjson::dom::element_type;

/// An integer however it is written: 4, 4.0, "4", "0x4" or, for 1, true.
[[gnu::noinline]] inline std::optional<int64_t> integer_in(JsonElement element) {
  switch (element.type()) {
    case JsonType::INT64:
      return element.get_int64().value_unsafe();
    case JsonType::UINT64:
      return static_cast<int64_t>(element.get_uint64().value_unsafe());
    case JsonType::DOUBLE:
      return exact_integer(element.get_double().value_unsafe());
    case JsonType::BOOL:
      return element.get_bool().value_unsafe() ? 1 : 0;
    case JsonType::STRING: {
      const std::string_view text = element.get_string().value_unsafe();
      if (equal_in_any_case(text, "true")) return 1;
      return equal_in_any_case(text, "false") ? 0 : parse_integer(text);
    }
    default:
      return std::nullopt;
  }
}

/// Throws an Error for a value that a header can't have.
Header decode_header(simdjson::dom::object object);

}  // namespace mpitrace
