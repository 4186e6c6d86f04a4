#include "trace/json/regular_text.h"

#include <algorithm>
#include <cstring>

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
    if (list_end_ != nullptr) *list_end_ = after_list_;
    for (char* comma : commas_.items()) *comma = '\n';
  }

  /// False if a line is neither blank nor like one whole object.
  bool join() {
    char* const text_end = text_.data() + text_.size();
    char* awaiting_comma = nullptr;  // the newline after the last object, if no comma follows that
    const char* object_end = nullptr;
    uint32_t newlines = 0;
    for (char* start = text_.data(); start != text_end; ++newlines) {
      char* const end = static_cast<char*>(std::memchr(start, '\n', text_end - start));
      std::string_view line(start, end != nullptr ? end : text_end);
      bool has_comma = false;
      if (!is_like_an_object(line)) {
        line = line.ends_with(',') && line.starts_with('{') ? line : trim(line);
        has_comma = line.ends_with(',');
        if (has_comma) line.remove_suffix(1);
        if (has_comma && !line.ends_with('}')) line = trim(line);
        if ((has_comma || !line.empty()) && !is_like_an_object(line)) return false;
      }
      if (!line.empty()) {
        if (awaiting_comma != nullptr) {
          *awaiting_comma = ',';
          commas_.push(awaiting_comma);
        }
        awaiting_comma = has_comma ? nullptr : end;
        lines_.push(newlines);
        object_end = line.data() + line.size();
      }
      if (end == nullptr) break;
      start = end + 1;
    }
    if (lines_.empty()) return false;
    newlines_ = newlines;
    text_.data()[-1] = '[';
    list_end_ = text_.data() + (object_end - text_.data());
    after_list_ = std::exchange(*list_end_, ']');
    return true;
  }

  std::string_view list() const { return {text_.data() - 1, list_end_ + 1}; }
  /// None if all the objects are on the first line.
  std::span<const uint32_t> lines() const {
    return lines_.items().first(lines_.items().back() == 0 ? 0 : lines_.size());
  }
  uint32_t newlines() const { return newlines_; }

 private:
  static bool is_like_an_object(std::string_view line) {
    return line.starts_with('{') && line.ends_with('}');
  }

  std::span<char> text_;
  Buffer<uint32_t> lines_;
  Buffer<char*> commas_;
  uint32_t newlines_ = 0;
  char* list_end_ = nullptr;
  char after_list_ = ' ';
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
  if (!joiner.join() || !decoder.decode_all(joiner.list(), joiner.lines(), batch)) return false;
  batch.newlines = joiner.newlines();
  return true;
}

}  // namespace mpitrace
