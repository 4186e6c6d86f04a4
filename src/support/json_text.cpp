#include "support/json_text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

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

std::string valid_utf8(std::string_view text) {
  if (needs_no_escape(text)) return std::string(text);
  return nlohmann::json::parse(json_string(text)).get<std::string>();
}

}  // namespace mpitrace
