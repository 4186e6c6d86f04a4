#pragma once

#include <string>
#include <string_view>

namespace mpitrace {

/// `text` as a JSON string, with its quotes. Bytes that aren't UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

/// Why `text` isn't JSON, such as "unexpected '}'; expected string literal", or nothing if it is.
std::string syntax_error_in(std::string_view text);

/// `text` with each byte that isn't UTF-8 replaced by U+FFFD.
std::string valid_utf8(std::string_view text);

}  // namespace mpitrace
