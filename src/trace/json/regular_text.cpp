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

  /// False unless each line is blank, like one whole object, or part of a pretty-printed one.
  bool join() {
    const char* const text_end = text_.data() + text_.size();
    const char* awaiting_comma = nullptr;  // the newline after the last object, if no comma follows that
    const char* object_end = nullptr;
    for (const char* start = text_.data(); start != text_end; ++newlines_) {
      const uint32_t first_line = newlines_;
      const char* end = end_of_line(start);
      std::string_view object(start, end);
      bool has_comma = false;
      if (!is_like_an_object(object)) {
        if (!object.ends_with(',') && trim(object) == "{") end = end_of_pretty_object(object);
        object = trim({start, end});
        has_comma = object.ends_with(',');
        if (has_comma) object = trim(object.substr(0, object.size() - 1));
        if ((has_comma || !object.empty()) && !is_like_an_object(object)) return false;
      }
      if (!object.empty()) {
        if (awaiting_comma != nullptr) commas_.push(&(writable(awaiting_comma) = ','));
        awaiting_comma = has_comma ? nullptr : end;
        lines_.push(first_line);
        object_end = object.data() + object.size();
      }
      if (end == text_end) break;
      start = end + 1;
    }
    if (lines_.empty()) return false;

    text_.data()[-1] = '[';
    list_end_ = &writable(object_end);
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

  char& writable(const char* letter) { return text_.data()[letter - text_.data()]; }

  const char* end_of_line(const char* start) const {
    const char* text_end = text_.data() + text_.size();
    const auto* newline = static_cast<const char*>(std::memchr(start, '\n', text_end - start));
    return newline != nullptr ? newline : text_end;
  }

  /// The end of the next line that isn't indented further than `opening`.
  const char* end_of_pretty_object(std::string_view opening) {
    const size_t indent = opening.find('{');
    const char* end = opening.data() + opening.size();
    for (bool is_inner = true; is_inner && end != text_.data() + text_.size(); ++newlines_) {
      const char* start = end + 1;
      end = end_of_line(start);
      is_inner = static_cast<size_t>(end - start) > indent && is_blank(start[indent]);
    }
    return end;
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
