#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mpitrace/support/figure.h"

namespace mpitrace {

constexpr size_t kNowhere = std::string_view::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// ASCII only, so that no locale changes what a name means.
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
std::string to_lower(std::string_view text);
bool equal_in_any_case(std::string_view a, std::string_view b);
bool starts_in_any_case(std::string_view text, std::string_view prefix);
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

/// Reads "0xc" as its 64 bits. It doesn't apply to any other text.
inline Figure parse_hexadecimal(std::string_view text) {
  uint64_t bits = 0;
  const char* end = text.data() + text.size();
  if (text.size() <= 2 || text[0] != '0' || to_lower(text[1]) != 'x') return {};
  const auto [stop, error] = std::from_chars(text.data() + 2, end, bits, 16);
  return error == std::errc() && stop == end ? static_cast<int64_t>(bits) : Figure();
}
/// Reads "12", "-12", "0xc", "12.0" or "1.2e1". Values from 2^63 up wrap, as a sign-extended handle does.
std::optional<int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);
/// The integer that `value` is, if a double tells it from its neighbours.
std::optional<int64_t> exact_integer(double value);

/// "; did you mean X?" for the nearest of `names`, or nothing if none is near.
std::string hint_for(std::string_view typed, std::span<const std::string_view> names);
/// The place of `typed` in `names`, in any letter case. Throws an Error that lists them if it isn't there.
size_t choose(std::string_view typed, std::span<const std::string_view> names, std::string_view what);
/// "MPI_INT" for "INT" or "MPI_INT".
std::string with_mpi_prefix(std::string_view name);
bool is_near(std::string_view typed, std::string_view name);

/// "0-3,8" for ascending `ranks`, cut short after `most_runs` runs.
std::string fold_ranks(std::span<const int32_t> ranks, size_t most_runs = 8);
/// "rank 3" or "ranks 0-3,8".
std::string name_ranks(std::span<const int32_t> ranks);
/// "4x3x2".
std::string grid_text(std::span<const int64_t> dims);
/// The number, or "?".
std::string figure_text(Figure figure);
/// "1 rank" or "2 ranks".
std::string counted(int64_t count, std::string_view noun);
/// At most `most_bytes` of `text`, cut between characters and marked with "...".
std::string shorten(std::string_view text, size_t most_bytes);
/// Control characters as escapes, so that text from a trace can't steer a terminal.
std::string printable(std::string_view text);

}  // namespace mpitrace
