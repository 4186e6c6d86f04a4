#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "trace/dumpi/layout.h"
#include "trace/file_reading.h"
#include "trace/record_builder.h"

namespace mpitrace::dumpi {

struct Status {
  int64_t bytes = 0;
  int64_t source = 0;
  int64_t tag = 0;
  bool cancelled = false;
};

struct Timestamp {
  int64_t seconds = 0;
  int64_t nanoseconds = 0;
};

/// What precedes a record's fields.
struct Preamble {
  Figure line;
  int64_t thread = 0;
  Timestamp start;  ///< zero if the run kept no times
  Timestamp stop;
  bool has_times = false;
};

/// A record that can't be read. Its text says why.
class BadRecord : public Error {
 public:
  using Error::Error;
};

/// Turns DUMPI's records, binary or text, into call records.
///
/// A `Source` gives the fields of one record, in order:
///   int64_t number(const Field&);
///   void numbers(const Field&, std::vector<int64_t>&);    with the rows of ranges end to end
///   void statuses(const Field&, std::vector<Status>&);
///   std::string_view text(const Field&);                  of a single string, else empty
class Translator {
 public:
  explicit Translator(FileReading& reading);

  /// Returns the record's place, if `repeat` may stand for a later record with the same fields.
  template <class Source>
  std::optional<FileReading::Place> translate(const RecordLayout& layout, const Preamble& preamble,
                                              Source& source) {
    if (layout.spec == nullptr) {
      source.number(layout.fields[0]);
      return std::nullopt;
    }
    Buffer<Word>& stream = reading_.stream(rank_);
    const size_t start = stream.size();
    RecordBuilder builder(stream, *layout.spec);
    for (const uint8_t slot : layout.lost_slots) builder.set(slot, cell::kNull);
    try {
      read_fields(layout, source, builder);
    } catch (const BadRecord&) {
      builder.abandon();
      other_args_.clear();
      throw;
    }
    RecordFields fields;
    if (layout.spec->rule != Rule::kNoEffect || keeps_everything_) {
      fields.line = preamble.line;
      if (preamble.thread != 0) fields.thread = builder.integer(preamble.thread);
      if (layout.spec->has_entry || keeps_everything_) fields.time = time_of(preamble.start);
      if (keeps_everything_) keep_the_rest(preamble, builder, fields);
    }
    builder.finish(fields);
    if (layout.spec->rule == Rule::kCommQuery) note_query(stream.data() + start);
    const FileReading::Place place = reading_.added(rank_, stream, start);
    const bool lacks_its_time = layout.spec->has_entry && !fields.time.known() && preamble.has_times;
    return layout.spec->structural || keeps_everything_ || lacks_its_time ? std::nullopt
                                                                          : std::optional(place);
  }

  /// Returns false if the record has to be translated after all.
  bool repeat(FileReading::Place original, const Preamble& preamble) {
    const Figure time = time_of(preamble.start);
    return time.known() == preamble.has_times && reading_.add_repeat(rank_, original, time);
  }

  /// `sizes` is the table by datatype id, or empty if the file has none.
  void set_type_sizes(std::span<const int64_t> sizes);
  void set_unrecorded(const RecordLayout& layout, int64_t count);
  void report_damage(std::string message, Figure line = {});
  void add_warning(Code code, std::string message);
  void finish();

 private:
  template <class Source>
  void read_fields(const RecordLayout& layout, Source& source, RecordBuilder& builder) {
    int64_t rank_differs_from_root = 0;
    for (const Field& field : layout.fields) {
      if (field.at_root_only && rank_differs_from_root != 0) continue;
      if (field.wire > Wire::kInt64) {
        read_compound(field, source, builder);
        continue;
      }
      const int64_t number = source.number(field);
      if (field.decides_root) rank_differs_from_root ^= number;
      if (field.slot != CallSpec::kNoSlot) {
        builder.set(field.slot, cell_of(field.meaning, number, builder));
      } else if (keeps_everything_) {
        keep(field, std::to_string(number));
      }
    }
  }

  template <class Source>
  void read_compound(const Field& field, Source& source, RecordBuilder& builder) {
    if (field.wire == Wire::kStatuses) {
      source.statuses(field, statuses_);
      if (!statuses_.empty()) store_statuses(field, builder);
    } else if (field.wire < Wire::kStatuses) {
      source.numbers(field, numbers_);
      store_numbers(field, builder);
    } else {
      store_text(field, source.text(field), builder);
    }
  }

  Word cell_of(Meaning meaning, int64_t number, RecordBuilder& builder) {
    constexpr uint64_t kTabled = std::tuple_size_v<CellTable::value_type>;
    if (static_cast<uint64_t>(number) < kTabled) return small_cells_[static_cast<size_t>(meaning)][number];
    return number < 0 ? cell_of_negative(meaning, number, builder) : builder.integer(number);
  }

  static Figure time_of(Timestamp stamp) {
    if (stamp.seconds == 0 && stamp.nanoseconds == 0) return {};
    if (stamp.seconds >= 0 && stamp.seconds < kMostSecondsWithNanoseconds) {
      return stamp.seconds * 1'000'000'000 + stamp.nanoseconds;
    }
    return nanoseconds_of(static_cast<double>(stamp.seconds) + static_cast<double>(stamp.nanoseconds) * 1e-9);
  }

  Word cell_of_negative(Meaning meaning, int64_t number, RecordBuilder& builder);
  void store_statuses(const Field& field, RecordBuilder& builder);
  void store_numbers(const Field& field, RecordBuilder& builder);
  void store_text(const Field& field, std::string_view text, RecordBuilder& builder);
  void keep(const Field& field, std::string_view json);
  void keep_the_rest(const Preamble& preamble, RecordBuilder& builder, RecordFields& fields);
  void note_query(const Word* record);

  /// The cells for small numbers, where DUMPI's ids of predefined things lie, by meaning.
  using CellTable = std::array<std::array<Word, 32>, static_cast<size_t>(Meaning::kTypeclass) + 1>;
  static const CellTable& small_cells();

  FileReading& reading_;
  bool keeps_everything_;
  const CellTable& small_cells_ = small_cells();
  int32_t rank_;
  Figure recorded_rank_;
  Header header_;
  std::vector<int64_t> numbers_;
  std::vector<Status> statuses_;
  std::string other_args_;
};

}  // namespace mpitrace::dumpi
