// Programs make the same calls over and over, and touching fresh memory costs more than decoding.
// So a record that equals a recent one of its stream, but for its time and line, is stored as a repeat:
// one word with the way back and the lines between them, and one more with the time between them.
#pragma once

#include <array>
#include <bit>

#include "trace/record.h"

namespace mpitrace {

namespace repeat {
constexpr int kDistanceBits = 15;
constexpr uint32_t kMostDistance = (1U << kDistanceBits) - 1;
constexpr uint32_t kMostLines = (1U << (31 - kDistanceBits)) - 1;
constexpr uint32_t kMark = 1U << 31;  ///< which the head of a record never has
}  // namespace repeat

/// Reads the record or repeat at `at`, and returns where the next one is.
inline const Word* read_record(const Word* at, const CallSpec* table, Record& record) {
  if (*at >= 0) {
    record = Record(at, table);
    return at + Record::length_of(at);
  }
  const uint32_t word = static_cast<uint32_t>(*at) - repeat::kMark;
  const Word* original = at - (word & repeat::kMostDistance);
  const bool has_time = (*original & Record::kTime) != 0;
  record = Record(original, table, has_time ? at[1] : 0, word >> repeat::kDistanceBits);
  return at + (has_time ? 2 : 1);
}

class RepeatFinder {
 public:
  /// Replaces the last record of a stream, which begins at `start`, with a repeat if it can.
  /// Streams with different keys may share a finder.
  void shorten_last(Buffer<Word>& stream, size_t start, int32_t key) {
    Word* record = stream.data() + start;
    const size_t length = stream.size() - start;
    const size_t same_words = length - Record::words_of_time_and_line(record);
    auto hash = static_cast<uint64_t>(key);
    for (size_t i = 0; i < same_words; ++i) hash = std::rotl(hash, 11) + static_cast<uint32_t>(record[i]);
    uint32_t& earlier = starts_[(hash * 0x9e3779b97f4a7c15ULL) >> (64 - kSlotBits)];

    // The slot may be stale. That does no harm, since whatever is there must match word for word.
    const size_t distance = start - earlier;
    if (distance >= length && distance <= repeat::kMostDistance && earlier < start) {
      const Word* original = record - distance;
      size_t same = 0;
      while (same < same_words && original[same] == record[same]) ++same;
      if (same == same_words && replace(stream, record, original, same_words)) return;
    }
    earlier = static_cast<uint32_t>(start);
  }

 private:
  static constexpr int kSlotBits = 11;

  static bool replace(Buffer<Word>& stream, Word* record, const Word* original, size_t same_words) {
    const bool has_time = (*record & Record::kTime) != 0;
    const size_t line_at = same_words + (has_time ? 2 : 0);
    const uint32_t lines =
        (*record & Record::kLine) != 0 ? static_cast<uint32_t>(record[line_at]) - original[line_at] : 0;
    const uint64_t time =
        has_time ? item_at<uint64_t>(record + same_words) - item_at<uint64_t>(original + same_words) : 0;
    if (lines > repeat::kMostLines || static_cast<int64_t>(time) != static_cast<Word>(time)) return false;
    *record = static_cast<Word>(repeat::kMark | lines << repeat::kDistanceBits | (record - original));
    if (has_time) record[1] = static_cast<Word>(time);
    stream.keep(record + (has_time ? 2 : 1));
    return true;
  }

  std::array<uint32_t, size_t{1} << kSlotBits> starts_{};
};

}  // namespace mpitrace
