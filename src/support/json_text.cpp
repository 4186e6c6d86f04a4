#include "support/json_text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace mpitrace {
namespace {

bool needs_no_escape(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

}  // namespace

std::string json_string(std::string_view text) {
  if (needs_no_escape(text)) return '"' + std::string(text) + '"';
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string syntax_error_in(std::string_view text) {
  try {
    const auto keep_nothing = [](auto&&...) { return false; };
    std::ignore = nlohmann::json::parse(text, keep_nothing);
    return "";
  } catch (const nlohmann::json::exception& error) {
    // What comes before the dash is a position within `text`, which is no place in the user's file.
    const std::string_view message = error.what();
    const size_t dash = message.find(" - ");
    return valid_utf8(message.substr(dash != kNowhere ? dash + 3 : 0));
  }
}

std::string valid_utf8(std::string_view text) {
  if (needs_no_escape(text)) return std::string(text);
  return nlohmann::json::parse(json_string(text)).get<std::string>();
}

}  // namespace mpitrace
