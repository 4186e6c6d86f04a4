#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "trace/json/decoder.h"

namespace mpitrace {

/// Finds where records start and end in JSON text of any layout, and resumes after damage.
/// What lies inside a record is the decoder's to parse.
class RecordSplitter {
 public:
  /// Decodes the whole records in `text` into `batch`, and returns how many bytes that took. The
  /// rest must start the next call's text. `text` needs JsonDecoder::kPadding after it.
  size_t split(std::string_view text, bool is_last, JsonDecoder& decoder, JsonBatch& batch);

  /// Whether nothing has been met but sound records, one after another.
  bool met_only_records() const { return met_only_records_; }
  /// Whether the next text starts outside any record.
  bool between_records() const { return place_ != Place::kDocumentTail && !resync_indent_; }

 private:
  enum class Place : uint8_t { kTopLevel, kBareArray, kCallsArray, kDocumentTail };
  struct Scan;

  size_t take_bracket(size_t at);
  size_t take_object(size_t at);
  size_t take_document_tail(size_t at);
  size_t take_stray_text(size_t at);
  size_t resync(size_t at);
  Scan scan(size_t start, size_t depth) const;
  void decode_header_part(const std::string& object, JsonEvent::Type type);
  void add_damage(std::string message, std::string_view remains);
  void count_lines(size_t from, size_t to);

  Place place_ = Place::kTopLevel;
  bool met_only_records_ = true;
  size_t indent_ = 0;                    // of the current line
  std::optional<size_t> resync_indent_;  // while skipping to a record that is indented no further
  bool reported_cut_ = false;

  // Of the call to split at hand.
  std::string_view text_;
  bool is_last_ = false;
  JsonDecoder* decoder_ = nullptr;
  JsonBatch* batch_ = nullptr;
};

}  // namespace mpitrace
