#include "trace/json/regular_text.h"

#include <algorithm>
#include <vector>

#include "support/text.h"

namespace mpitrace {
namespace {

/// Statuses are the only objects that stand side by side inside a call.
bool starts_a_status(std::string_view object) {
  const std::string_view first_key = trim(object.substr(1, 64));
  return first_key.size() < 12 || first_key[0] != '"' ||
         std::ranges::any_of(kStatusFieldNames,
                             [&](std::string_view name) { return first_key.substr(1).starts_with(name); });
}

/// Makes a list of the lines of a text for as long as it lives, by turning newlines into commas.
class LineJoiner {
 public:
  explicit LineJoiner(std::span<char> text) : text_(text) {}
  ~LineJoiner() {
    for (const auto& [position, letter] : replaced_) text_.data()[position] = letter;
  }

  /// False if a line is neither blank nor like one whole object.
  bool join() {
    const std::string_view text(text_.data(), text_.size());
    size_t awaiting_comma = kNowhere;  // the newline after the last object, if no comma follows that
    for (size_t start = 0; start < text.size(); ++newlines_) {
      const size_t end = std::min(text.find('\n', start), text.size());
      std::string_view line = text.substr(start, end - start);
      start = end + 1;
      if (!line.starts_with('{') || !line.ends_with('}')) line = trim(line);
      if (!line.empty()) {
        const bool has_comma = line.back() == ',';
        if (has_comma) line = trim(line.substr(0, line.size() - 1));
        if (!line.starts_with('{') || !line.ends_with('}')) return false;
        if (awaiting_comma != kNowhere) replace(awaiting_comma, ',');
        awaiting_comma = has_comma ? kNowhere : end;
        lines_.push_back(newlines_);
        list_end_ = line.data() + line.size() - text.data();
      }
      if (end == text.size()) break;
    }
    return !lines_.empty();
  }

  std::string_view bracket() {
    text_.data()[-1] = '[';
    replace(list_end_, ']');
    return {text_.data() - 1, list_end_ + 2};
  }

  /// None if all the objects are on the first line.
  std::span<const uint32_t> lines() const {
    return std::span(lines_).first(lines_.back() == 0 ? 0 : lines_.size());
  }
  uint32_t newlines() const { return newlines_; }

 private:
  void replace(size_t position, char letter) {
    replaced_.emplace_back(position, position < text_.size() ? text_[position] : ' ');
    text_.data()[position] = letter;
  }

  std::span<char> text_;
  std::vector<uint32_t> lines_;
  std::vector<std::pair<uint32_t, char>> replaced_;
  uint32_t newlines_ = 0;
  size_t list_end_ = 0;
};

}  // namespace

size_t guess_record_boundary(std::string_view text) {
  for (size_t brace = text.rfind('{'); brace != kNowhere && brace > 0; brace = text.rfind('{', brace - 1)) {
    std::string_view before = trim(text.substr(0, brace));
    if (before.ends_with(',')) before = trim(before.substr(0, before.size() - 1));
    if (!before.ends_with('}') || starts_a_status(text.substr(brace))) continue;
    const size_t indent_start = text.find_last_not_of(" \t", brace - 1) + 1;
    return text[indent_start - 1] == '\n' ? indent_start - 1 : brace;
  }
  return text.size();
}

bool decode_regular_text(std::span<char> text, JsonDecoder& decoder, JsonBatch& batch) {
  LineJoiner joiner(text);
  if (!joiner.join() || !decoder.decode_all(joiner.bracket(), joiner.lines(), batch)) return false;
  batch.newlines = joiner.newlines();
  return true;
}

}  // namespace mpitrace
